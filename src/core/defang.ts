const HOST_NAME = /(?<![\w-])[\w-]+(?:\.[\w-]+)+/g;
/** A name after a single slash is a file's. */
const FILE_BEFORE = /[^/:][/\\]$|^[/\\]$/;

/** Text from traffic, changed so that no reader makes a link of it, and no logger or template expands it. */
export function defangText(text: string): string {
  return text
    .replace(/[^ -~]/g, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`)
    .replace(HOST_NAME, (name, at: number, whole: string) =>
      FILE_BEFORE.test(whole.slice(Math.max(0, at - 2), at)) ? name : name.replaceAll(".", "[.]"),
    )
    .replace(/\b(javascript|vbscript|data|mailto):|:(?=\/\/)/gi, "$1[:]")
    .replace(/([$#%{])\{/g, "$1[{]");
}
