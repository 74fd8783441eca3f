// A folder's page does not wait for a long history. What it left out is fetched here.

export function fillInLastCommits(): void {
  const link = document.querySelector<HTMLAnchorElement>("a[data-last-commits]");
  if (link) fetchCommits(link.href).catch(() => link.parentElement?.classList.remove("without-script"));
}

async function fetchCommits(address: string): Promise<void> {
  const page = new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
  const folder = page.getElementById("folder");
  if (!folder) throw new Error("The folder's last commits were refused.");

  // Only the empty cells are replaced, so the focus stays where it is.
  const linkOf = (row: Element): string | null | undefined => row.querySelector("a")?.getAttribute("href");
  const cells = new Map(
    [...folder.querySelectorAll("li")].map((row) => [linkOf(row), row.querySelector(".last-commit")]),
  );
  for (const row of document.querySelectorAll("#folder li")) {
    const cell = cells.get(linkOf(row));
    if (cell) row.querySelector(".last-commit")?.replaceWith(cell);
  }
  for (const note of document.querySelectorAll("#folder .omission")) note.remove();
  document.getElementById("folder")?.append(...folder.querySelectorAll(".omission"));
}
