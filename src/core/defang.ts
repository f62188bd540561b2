const HOST_NAME = /(?<![\w-])[\w-]+(?:\.[\w-]+)+/g;
/** A name after a single slash is a file's, unless that slash begins an escaped byte. */
const FILE_BEFORE = /[^/:][/\\]$|^[/\\]$/;
const ESCAPED_BYTE = /^\\x[\da-f]{2}/;

function isFileName(text: string, at: number): boolean {
  return FILE_BEFORE.test(text.slice(Math.max(0, at - 2), at)) && !ESCAPED_BYTE.test(text.slice(at - 1, at + 3));
}

/** Text from traffic, changed so that no reader makes a link of it, and no logger or template expands it. */
export function defangText(text: string): string {
  return text
    .replace(/[^ -~]/g, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`)
    .replace(HOST_NAME, (name, at: number, whole: string) =>
      isFileName(whole, at) ? name : name.replaceAll(".", "[.]"),
    )
    .replace(/\b(javascript|vbscript|data|mailto):|:(?=\/\/)/gi, "$1[:]")
    .replace(/([$#%{])\{/g, "$1[{]");
}
