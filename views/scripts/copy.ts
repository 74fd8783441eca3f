const CONFIRMATION_MILLISECONDS = 2000;

/** The button in a block of code copies the block. */
export function enableCopyButtons(): void {
  document.addEventListener("click", ({ target }) => {
    if (target instanceof HTMLElement && target.matches("button.copy") && target.parentElement) {
      target.ariaLabel = copy(target.parentElement) ? "Copied" : "Not copied";
      setTimeout(() => target.setAttribute("aria-label", "Copy"), CONFIRMATION_MILLISECONDS);
    }
  });
}

/** `navigator.clipboard` does not exist on plain http, which is how many instances are reached. */
function copy(block: HTMLElement): boolean {
  const fill = (event: ClipboardEvent): void => {
    event.clipboardData?.setData("text/plain", block.textContent);
    event.preventDefault();
  };
  // Safari copies only while something is selected.
  getSelection()?.selectAllChildren(block);
  document.addEventListener("copy", fill);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (isCopied) getSelection()?.removeAllRanges();
  return isCopied;
}
