// Corrects two habits of the theme.

// It gives each tab an address such as #__tabbed_6_2, which names another tab once the page changes.
for (const labels of document.querySelectorAll(".tabbed-labels")) {
  let heading = labels.closest("article > *");
  while (heading && !heading.matches(":is(h1, h2, h3)[id]")) heading = heading.previousElementSibling;
  const address = `#${heading?.id ?? ""}`;
  labels.addEventListener("click", () => history.replaceState(null, "", address));
  // For "Copy link". The theme makes these links after this script has run.
  labels.addEventListener("pointerover", () => {
    for (const link of labels.querySelectorAll("a")) link.href = address;
  });
}

// On a phone, it leaves "On this page" open over the section that was chosen.
document.querySelector(".md-sidebar--secondary")?.addEventListener("click", ({ target }) => {
  if (target.closest("a")) document.getElementById("__toc").checked = false;
});
