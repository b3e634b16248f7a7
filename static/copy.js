// Copying and printing. Unlike navigator.clipboard, a copy event works over plain HTTP too.
function copy(button, text, html) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    if (html) event.clipboardData.setData("text/html", html);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  const label = button.textContent;
  if (!document.execCommand("copy") || label === "Copied") return;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = label), 2000);
}

// Word takes a table's rules from inline styles alone. Excel must take names as text, even =2+3.
function copyTable(button, table) {
  const escaped = (text) => Object.assign(document.createElement("p"), { textContent: text }).innerHTML.replaceAll("\n", "<br>");
  const [rows, rule, headings] = [[...table.rows], "1px solid black", table.tHead?.rows.length];
  const isText = (cell) => cell.matches("th, .text");
  const html = rows.map((row, index) => {
    const cells = [...row.cells].map((cell) => {
      const style = [
        `padding:2pt 6pt;text-align:${cell.colSpan > 1 && index < headings ? "center" : getComputedStyle(cell).textAlign}`,
        index === 0 && `border-top:${rule}`,
        [headings, rows.length].includes(index + cell.rowSpan) && `border-bottom:${rule}`,
        isText(cell) && "mso-number-format:'\\@'",
      ];
      return `<td colspan="${cell.colSpan}" rowspan="${cell.rowSpan}" style="${style.filter(Boolean).join(";")}">${escaped(cell.innerText.trim())}</td>`;
    });
    return `<tr>${cells.join("")}</tr>`;
  });
  const grid = rows.map(() => []);
  rows.forEach((row, index) => {
    for (const cell of row.cells) {
      let place = 0;
      while (place in grid[index]) place++;
      for (const line of grid.slice(index, index + cell.rowSpan)) for (let more = 0; more < cell.colSpan; more++) line[place + more] = "";
      grid[index][place] = cell.innerText.trim().replace(/\s+/g, " ").replace(/^[=+\-@"]/, (sign) => `'${sign}`);
    }
  });
  copy(button, grid.map((line) => line.join("\t")).join("\n"), `<table style="border-collapse:collapse">${html.join("")}</table>`);
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  if ("print" in button.dataset) print();
  if ("copyTable" in button.dataset) copyTable(button, button.parentElement.previousElementSibling.firstElementChild);
  const source = document.getElementById(button.dataset.copy ?? "");
  if (source) copy(button, source.value ?? source.innerText, source.matches("div") && source.innerHTML);
});

// What is folded away is printed too.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll(".result details:not([open], .screen, .screen *)");
  folded.forEach((each) => (each.open = true));
  addEventListener("afterprint", () => folded.forEach((each) => (each.open = false)), { once: true });
});
