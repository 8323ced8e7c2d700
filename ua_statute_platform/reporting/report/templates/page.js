"use strict";

for (const link of document.querySelectorAll("a.svg")) {
  link.addEventListener("click", () => {
    const svg = new XMLSerializer().serializeToString(link.closest("figure").querySelector(".wide svg"));
    link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  });
}

// A browser prints a folded table as its caption alone.
const unfolded = [];
addEventListener("beforeprint", () => {
  unfolded.push(...document.querySelectorAll("details:not([open])"));
  for (const details of unfolded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of unfolded.splice(0)) details.open = false;
});
