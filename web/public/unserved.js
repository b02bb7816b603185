// Browsers run no module of a page that is opened as a file, so this plain script says why nothing happens.
if (location.protocol === "file:") {
  const status = document.getElementById("device");
  if (status)
    status.textContent = "This page needs a web server. In its folder, run: python3 -m http.server";
}
