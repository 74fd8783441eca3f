/** A heading's id has a prefix, which an address that was written for GitHub leaves out. */
export function findHeadings(): void {
  addEventListener("hashchange", showHeading);
  if (location.hash) addEventListener("load", showHeading);
}

function showHeading(): void {
  if (document.querySelector(":target")) return;
  const name = decodeURIComponent(location.hash.slice(1)).toLowerCase();
  document.getElementById(`user-content-${name}`)?.scrollIntoView();
}
