// What htmx does not do in the workspace: editing aids, and keeping edits that have not reached the server.
const form = document.getElementById("inputs");
const editor = document.getElementById("hypotheses");
const marks = document.getElementById("marks");
const groups = document.getElementById("groups");
const home = location.pathname.replace(/\/$/, "");
const unsavedKey = `unsaved ${home}`;

const state = () => new URLSearchParams(new FormData(form)).toString();
const changed = (field) => field.dispatchEvent(new Event("input", { bubbles: true }));
const closeLink = () => document.getElementById("shared").replaceChildren();

// The copy behind the editor gives it its height, and carries the mark under a mistake.
function showMarks(place) {
  const letters = [...editor.value];
  const lines = editor.value.split("\n").slice(0, place ? place.line - 1 : 0);
  const start = place ? lines.reduce((sum, line) => sum + [...line].length + 1, place.column - 1) : letters.length;
  const end = start + Number(place?.length ?? 0);
  const mark = document.createElement("mark");
  mark.textContent = letters.slice(start, end).join("");
  marks.replaceChildren(letters.slice(0, start).join(""), mark, `${letters.slice(end).join("")}\n `);
  editor.setAttribute("aria-invalid", Boolean(place));
}

// Whether the server took it. If not, its message is shown.
async function post(path, fields) {
  const reply = await fetch(`${home}/${path}`, { method: "POST", body: new URLSearchParams(fields), headers: { "HX-Request": "true" } }).catch(showUnreachable);
  if (reply && !reply.ok) document.getElementById("trouble").innerHTML = await reply.text();
  return Boolean(reply?.ok);
}

function showUnreachable() {
  const message = "The server cannot be reached. Your edits are kept in this tab, and are sent with the next one.";
  const notice = Object.assign(document.createElement("p"), { className: "problem", role: "alert", textContent: message });
  document.getElementById("trouble").replaceChildren(notice);
}

function write(text) {
  editor.focus();
  document.execCommand("insertText", false, text); // unlike setting the value, this can be undone
}

function addGroup() {
  groups.append(document.getElementById("blank-group").content.cloneNode(true));
  return groups.lastElementChild;
}

form.addEventListener("input", ({ target }) => {
  const { method, unequal_variances: unequal } = form.elements;
  if (target === unequal && unequal.checked) method.value = "approximate";
  if (target.name === "method" && target.value !== "approximate" && unequal) unequal.checked = false;
  if (target === editor) showMarks();
  closeLink();
  sessionStorage.setItem(unsavedKey, state());
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!target.closest("header")) closeLink();
  if (!button) return;
  const { insert, line, fill, failSafe, part, run, switch: option } = button.dataset;
  if (insert) {
    write((/[^\s(|]$/.test(editor.value.slice(0, editor.selectionStart)) ? " " : "") + insert + " ");
  } else if (line) {
    editor.selectionStart = editor.selectionEnd = editor.value.length;
    write((/[^\n]$/.test(editor.value) ? "\n" : "") + line);
  } else if (fill) {
    form.elements.fail_safe.value = failSafe;
    editor.select();
    write(fill);
  } else if (part) {
    form.elements.part.value = part;
    changed(form.elements.part);
  } else if (run) {
    // Not by attributes: a reply can replace the button while its own request is under way.
    post(run, state()).then((ok) => ok && form.requestSubmit());
  } else if (option) {
    form.elements[option].checked = true;
    changed(form.elements[option]);
  } else if (button.id === "add-group") {
    addGroup().querySelector("input").focus();
  }
});

document.addEventListener("keydown", ({ key }) => key === "Escape" && closeLink());

groups?.addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text").replace(/\s+$/, "");
  if (!/[\t\n]/.test(text)) return;
  event.preventDefault();
  const { cellIndex, parentElement: first } = event.target.closest("td");
  const rows = text.split(/\r?\n/).map((row) => row.split("\t"));
  if (rows.length > 1 && rows[0].length > 1 && !/\d/.test(rows[0].join(""))) rows.shift(); // column names
  rows.forEach((values, offset) => {
    const inputs = (groups.rows[first.sectionRowIndex + offset] ?? addGroup()).querySelectorAll("input");
    [...inputs].slice(cellIndex).forEach((input, index) => (input.value = values[index] ?? input.value));
  });
  changed(event.target);
});

// The first request can start before this script has run.
let [sent, sentText] = [state(), editor.value];
form.addEventListener("htmx:before:request", () => ([sent, sentText] = [state(), editor.value]));
form.addEventListener("htmx:after:request", ({ detail }) => {
  if (detail.ctx.response.status === 200 && sent === state()) sessionStorage.removeItem(unsavedKey);
});

// A reply redraws some of the fields, and would undo a choice made since its request. The next reply is due anyway.
let isOutdated = false;
form.addEventListener("input", ({ target }) => (isOutdated ||= !target.matches("textarea")));
form.addEventListener("htmx:before:request", () => (isOutdated = false));
form.addEventListener("htmx:before:swap", (event) => isOutdated && event.preventDefault());

document.addEventListener("htmx:error", ({ detail }) => detail.error?.name === "AbortError" || showUnreachable());
document.addEventListener("htmx:after:swap", () => {
  const address = document.getElementById("address");
  if (address && !address.value) {
    address.value = new URL(address.dataset.path, location.href);
    address.select();
  }
});
const markMistake = () => sentText === editor.value && showMarks(document.querySelector("#echo [data-line]")?.dataset);
new MutationObserver(markMistake).observe(document.getElementById("echo"), { childList: true });
markMistake();

// Edits that a reload overtook are sent first, and the page is then loaded from them.
const unsaved = sessionStorage.getItem(unsavedKey);
if (unsaved && unsaved !== state()) {
  form.addEventListener("htmx:config:request", (event) => event.preventDefault());
  form.inert = true;
  post("save", unsaved).then((ok) => {
    if (!ok) return;
    sessionStorage.removeItem(unsavedKey);
    location.reload();
  });
}
