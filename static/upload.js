// The drop zone. A file that is dropped, or cells that are pasted, anywhere on the page are uploaded.
const form = document.getElementById("upload");
const zone = form.querySelector(".drop");
const title = zone.querySelector("strong");
const bar = zone.querySelector("progress");
const invitation = title.textContent;

function reset(message) {
  const problem = Object.assign(document.createElement("p"), { className: "problem", role: "alert", textContent: message });
  document.getElementById("refusal").replaceChildren(...(message ? [problem] : []));
  title.textContent = invitation;
  bar.hidden = true;
  form.reset();
}

// Unlike fetch, XMLHttpRequest reports how much has been sent.
function send(file) {
  if (!file) return;
  const [body, request] = [new FormData(form), new XMLHttpRequest()];
  body.set("file", file);
  reset();
  title.textContent = `Uploading ${file.name}…`;
  Object.assign(bar, { hidden: false, value: 0 });
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  request.upload.onload = () => {
    title.textContent = `Reading ${file.name}…`;
    bar.removeAttribute("value");
  };
  request.onerror = () => reset("The upload did not reach the server. The file may be too large.");
  request.onload = () => {
    if (request.status === 200) location.href = request.responseURL;
    else reset(request.response?.error.message ?? "The server could not take this file. Try again.");
  };
  request.responseType = "json";
  request.open("POST", form.action);
  request.send(body);
}

form.file.addEventListener("change", () => send(form.file.files[0]));
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("over");
});
document.addEventListener("dragleave", () => zone.classList.remove("over"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  zone.classList.remove("over");
  send(event.dataTransfer.files[0]);
});
document.addEventListener("paste", ({ clipboardData }) => {
  const text = clipboardData.getData("text/plain");
  send(text.trim().includes("\n") ? new File([text], "Pasted data") : clipboardData.files[0]);
});
window.addEventListener("pageshow", () => reset());
