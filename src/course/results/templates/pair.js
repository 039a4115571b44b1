"use strict";
// Scrolls each pane of a pair to its longest match, whenever the pair comes into view.
function showMatches() {
  for (const pane of document.querySelectorAll(".pair .listing")) {
    let [start, length, longest, best] = [pane, 0, 0, pane];
    for (const row of pane.querySelectorAll(".row")) {
      if (!row.classList.contains("match")) length = 0;
      else if (length++ === 0) start = row;
      if (length > longest) [longest, best] = [length, start];
    }
    pane.scrollTop += best.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 8;
  }
}

document.addEventListener("toggle", (event) => event.target instanceof HTMLDetailsElement && showMatches(), true);
document.addEventListener("settled", showMatches);
showMatches();
