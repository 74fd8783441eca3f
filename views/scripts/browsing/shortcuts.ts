// A link with `data-shortcut` is followed when that key is pressed.

export function enableShortcuts(): void {
  document.addEventListener("keydown", (event) => {
    const isTyping = (event.target as Element).matches("input, textarea, select");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    const links = document.querySelectorAll<HTMLElement>("a[data-shortcut]");
    const link = [...links].find(({ dataset }) => dataset.shortcut === event.key);
    if (!link) return;
    event.preventDefault();
    link.click();
  });
}
