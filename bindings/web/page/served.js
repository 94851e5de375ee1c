// A plain script, since a browser loads no module into a page that is opened as a file.

if (location.protocol === "file:") {
  document.getElementById("status").textContent =
    "This page needs a web server to come from. Try: make run-web";
}
