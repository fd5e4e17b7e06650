import { UNKNOWN } from "../../paths.ts";
import { readTree, type Program, type Programs } from "../context.ts";
import { Options } from "../options.ts";
import { filter, usedAs } from "./usage.ts";

/** Inside brackets the delimiter is an ordinary character. */
const SED_BRACKETS = String.raw`\[(?!\^\])(?:\[:\w+:\]|(?!\[[:.=])[^\]\n])+\]`;
const SED_ADDRESS = String.raw`(?:\d+(?:~\d+)?|[+~]\d+|[$?]|/(?:[^\\/[\n]|\\.|${SED_BRACKETS})*/I?)`;
const SED_PATTERN = String.raw`(?:(?!\1)[^\\[\n]|\\[^]|${SED_BRACKETS})*`;
const SED_SUBSTITUTION = String.raw`[sy]([^\\[\n])${SED_PATTERN}\1(?:(?!\1)[^\\\n]|\\[^])*\1[gpiImM\d]*(?![^\s;}])`;
const SED_OTHERS = String.raw`[{}pPdDnNgGhHxlz=]|[qQ]\d*|[:bt] ?\w*|[aic](?:[^\\\n]|\\[^])*`;
/** One command that only edits or prints. Those that run programs or open files (e, r, w) are left out. */
const SED_COMMAND = new RegExp(
  String.raw`[\s;]*(?:${SED_ADDRESS}(?:,${SED_ADDRESS})?)? ?!? ?(?:${SED_OTHERS}|${SED_SUBSTITUTION})[\s;]*`,
  "y",
);
const LONGEST_SCRIPT = 2048;

const isReadable = (script: string): boolean => script.length <= LONGEST_SCRIPT && !script.includes(UNKNOWN);

function onlyEdits(script: string): boolean {
  if (!isReadable(script)) return false;
  SED_COMMAND.lastIndex = 0;
  while (SED_COMMAND.lastIndex < script.length) if (!SED_COMMAND.test(script)) return false;
  return true;
}

const sed: Program = (args, shell) => {
  // BSD sed takes the backup's suffix as a word of its own.
  const words = args.filter((word, at) => !(args[at - 1] === "-i" && /^(?:\.\w+)?$/.test(word)));
  const options = new Options(
    words.map((word) => word.replace(/^(-[nErsz]*i)\..*/, "$1")),
    "-e --expression -l",
  );
  const files = [...options.operands];
  const scripts = options.has("-e --expression") ? options.values("-e --expression") : files.splice(0, 1);
  if (options.mayHave("-f --file") || !scripts.every(onlyEdits)) shell.unknown();
  const inPlace = options.has("-i -I") || args.some((word) => word.startsWith("--i"));
  for (const path of files) {
    if (inPlace) shell.write(path);
    else shell.read(path);
  }
};

/** Whether an awk program could run a command or open a file. Strings are ignored only where no regex could hide a quote. */
function reachesOut(script: string): boolean {
  const code =
    script.includes("#") || /\/[^/]*"[^/]*\//.test(script) ? script : script.replaceAll(/"(?:[^"\\\n]|\\.)*"/g, '""');
  const printed = code.includes("print") ? code.slice(code.indexOf("print")) : "";
  return (
    /system|getline|ARGV|@\s*(?:load|include|\w+\s*\()/.test(code) || /[|>]/.test(printed.replaceAll(/\|\||>=/g, ""))
  );
}

const awk: Program = (args, shell) => {
  const options = new Options(args, "-F -v", true);
  const [script = "", ...files] = options.operands;
  if (!options.hasOnly("-F -v") || !isReadable(script) || reachesOut(script)) shell.unknown();
  if (/ENVIRON|SYMTAB/.test(script)) shell.footprint.light("private");
  for (const path of files) if (!/^\w+=/.test(path)) shell.read(path);
};

const jq: Program = (args, shell) => {
  const rest: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const word = args[at] as string;
    if (/^--(?:raw|slurp)file$/.test(word)) shell.read(args[(at += 2)] ?? "");
    else if (/^--arg(?:json)?$/.test(word)) at += 2;
    else if (!/^(?:e|eval|eval-all)$/.test(word)) rest.push(word);
  }
  const options = new Options(rest, "--indent -o -p");
  const [script = "", ...files] = options.operands;
  if (
    options.has("-f --from-file") ||
    /(?<![.\w])(?:(?:str)?env|envsubst|ENV|load\w*|import|include)\b/.test(script) ||
    script.includes(UNKNOWN)
  ) {
    shell.footprint.light("private");
    shell.read(script.length < 256 ? script : "-");
  }
  for (const path of files) {
    if (options.has("-i --inplace --in-place")) shell.write(path);
    else shell.read(path);
  }
};

const diff: Program = (args, shell) => {
  const options = new Options(args, "-U -x --exclude -I --from-file --to-file");
  for (const path of [...options.operands, ...options.values("--from-file --to-file")]) readTree(path, shell);
};

/** Programs that print and edit text. */
export const TEXT_PROGRAMS: Programs = [
  ["cat tac", filter({})],
  ["head tail", filter({ valued: "-n --lines -c --bytes" })],
  ["sort", filter({ valued: "-k --key -t -S -T", writes: "-o --output", runs: "--compress-program --files0-from" })],
  ["uniq", filter({ valued: "-f -s -w", operands: "reads, then writes" })],
  ["cut paste", usedAs({ valued: "-d -f -c -b --delimiter --fields", operands: "reads" })],
  ["nl fold fmt expand unexpand", usedAs({ valued: "-w -b -v -t", operands: "reads" })],
  ["column", usedAs({ valued: "-s -c", operands: "reads" })],
  ["od hexdump", usedAs({ valued: "-A -t -N -n -j -s -e", operands: "reads" })],
  ["xxd", usedAs({ valued: "-l -s -c -g", operands: "reads, then writes" })],
  ["base64 base32", usedAs({ valued: "-w -b", reads: "-i --input", writes: "-o --output", operands: "reads" })],
  ["iconv", usedAs({ valued: "-f -t", writes: "-o --output", operands: "reads" })],
  ["shasum", usedAs({ valued: "-a", operands: "reads" })],
  [
    "less more rev strings zcat cmp comm join bc md5 md5sum sha1sum sha256sum sha512sum cksum",
    usedAs({ operands: "reads" }),
  ],
  ["bat", usedAs({ valued: "-l -r --line-range", runs: "--pager", operands: "reads" })],
  // These tell of a file without showing it.
  ["wc file cloc tokei", usedAs({ reads: "--files0-from -f --files-from" })],
  ["tr", usedAs({})],
  ["diff", diff],
  ["sed gsed", sed],
  ["awk gawk mawk", awk],
  ["jq yq", jq],
];
