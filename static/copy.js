// A button with data-copy puts that element on the clipboard. Unlike navigator.clipboard, this works over plain HTTP.
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  document.getElementById(button.dataset.copy).select();
  if (document.execCommand("copy")) button.textContent = "Copied";
});
