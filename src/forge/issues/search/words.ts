// What counts as a word, for the index and for a query alike. SQLite's tokenizer deals with ASCII, and stems English.

const NOT_ASCII = /\P{ASCII}+/gu;

// Sorting a run of marks, as normalising does, takes time by the square of its length.
const PILED_MARKS = /[\p{M}\uff9e\uff9f]{16,}/gu;

// Accents, the vowel points of Hebrew and Arabic, and what only chooses a character's look or where a line may break.
const IGNORED = /(?=\p{M})[\p{sc=Hebrew}\p{scx=Arabic}]|[\u0300-\u036f]|\p{Default_Ignorable_Code_Point}/gu;

// Unicode gives these no plainer form.
const PLAIN_LETTERS: Record<string, string> = { ø: "o", ł: "l", đ: "d", æ: "ae", œ: "oe", ς: "σ" };
const ODD_LETTER = new RegExp(`[${Object.keys(PLAIN_LETTERS).join("")}]`, "g");

const SEPARATOR = /[^\p{L}\p{N}\p{M}\p{Extended_Pictographic}]+/gu;

// Nothing marks where a word of these scripts ends. Each character is a word, so a query finds any run of them.
const UNSPACED_SCRIPTS = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"];
const UNSPACED = new RegExp(
  `[${UNSPACED_SCRIPTS.map((script) => `\\p{scx=${script}}`).join("")}\\p{Extended_Pictographic}]`,
  "gu",
);

/** No text folds to this, so a phrase cannot run across it. */
export const BOUNDARY = " § ";

export function fold(text: string): string {
  return text.replace(NOT_ASCII, (run) => {
    const decomposed = run.replace(PILED_MARKS, " ").normalize("NFKD").replace(IGNORED, "");
    // By way of upper case, "ß" becomes "ss".
    const lowerCase = decomposed.toUpperCase().toLowerCase().normalize("NFC");
    return lowerCase
      .replace(ODD_LETTER, (letter) => PLAIN_LETTERS[letter] ?? letter)
      .replace(SEPARATOR, " ")
      .replace(UNSPACED, " $& ");
  });
}

export function wordsOf(text: string): string[] {
  return fold(text).match(/[A-Za-z\d\P{ASCII}]+/gu) ?? [];
}
