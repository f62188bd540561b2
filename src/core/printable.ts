/** Text from traffic or files must not move the cursor, recolour the screen or reorder what stands beside it. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`);
}
