function wordsOf(text: string): string[] {
  const plain = text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  return plain.replaceAll("ß", "ss").match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** Whether each word of a search begins a word of a text, as in the server's search. */
export function isFound(search: string, text: string): boolean {
  const words = wordsOf(text);
  return wordsOf(search).every((start) =>
    words.some((word) => word.startsWith(start)),
  );
}
