// The home page's drop zone. A file dropped anywhere on the page is uploaded.
const form = document.getElementById("upload");
const zone = form.querySelector(".drop");
const title = zone.querySelector("strong");
const invitation = title.textContent;

function send() {
  if (!form.file.files.length) return;
  title.textContent = `Reading ${form.file.files[0].name}…`;
  form.submit();
}

form.file.addEventListener("change", send);
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("over");
});
document.addEventListener("dragleave", () => zone.classList.remove("over"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  zone.classList.remove("over");
  form.file.files = event.dataTransfer.files;
  send();
});
window.addEventListener("pageshow", () => {
  title.textContent = invitation;
  form.reset();
});
