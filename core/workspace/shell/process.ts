import { findWritten, notePrivatePlace, readFile } from "../file-access.ts";
import { TOUCHES_KEYS, type Footprint } from "../footprint.ts";
import { fingerprint, wasGiven } from "../memory.ts";
import { NETWORK_SHARE, OBSCURED, UNKNOWN, baseName, expandBraces } from "../paths.ts";
import { isCredentialVariable } from "../variables.ts";
import { writeFile } from "../written.ts";
import { programPath, type Commands } from "./commands.ts";
import type { Program, Shell } from "./context.ts";
import { checkVariable, readEnvironment } from "./environment.ts";
import { runLocal } from "./local.ts";
import { mentionAll } from "./mentions.ts";
import { findProgram } from "./programs/index.ts";
import { runStoredScript } from "./programs/wrappers.ts";
import { newScope, type Scope } from "./scope.ts";

/** Loops, functions and variables multiply a script, so the work is counted and not the text. */
const MAX_WORK = 1 << 24;
const WORK_PER_STEP = 256;
const MAX_NESTING = 200;

/** Folders whose programs are taken to be what their names say. */
const INSTALLED =
  /^(?:\/(?:usr\/(?:local\/)?|opt\/homebrew\/)?s?bin|.*\/node_modules\/\.bin|.*\/\.?venv\/bin|\.\/vendor\/bin|(?:~|\/root|\/(?:home|Users)\/[^/]+)\/(?:\.cargo|\.local|\.bun|go)\/bin|[a-z]:\/(?:windows|program files).*)\/([^/]+)$|^\.\/(?:.*\/)?(gradlew|mvnw|(?<=bin\/)(?:rails|rspec|rake|rubocop|bundle))$/;
/** Bash's and awk's files that are connections. */
const NETWORK_FILE = /^\/(?:dev|inet\d?)\/(?:tcp|udp)\//;

/** Runs programs on paper: it finds what each is, and keeps the state that they share. */
export abstract class Process implements Shell {
  readonly footprint: Footprint;
  scope: Scope;
  stdin = "";
  isSubstitution = false;
  /** A variable has been set from text that may hold a credential. */
  protected keepsDoubtfulText = false;
  /** The command that is being labelled. */
  protected words: readonly string[] = [];
  readonly #commands: Commands;
  #work = 0;
  #depth = 0;

  constructor(commands: Commands, from: string, footprint: Footprint) {
    this.#commands = commands;
    this.footprint = footprint;
    this.scope = newScope([from]);
  }

  abstract script(source: string): string;

  protected spend(work: number): void {
    this.#work += work;
    if (this.#work > MAX_WORK) throw new Error("the command is too long or repeats too much");
  }

  /** Goes one level deeper, until `leave`. A script that throws is abandoned, so nothing needs restoring. */
  protected enter(): void {
    this.spend(WORK_PER_STEP);
    if (++this.#depth > MAX_NESTING) throw new Error("the command nests too deeply");
  }

  protected leave(output: string | void): string {
    this.#depth--;
    return output ?? UNKNOWN;
  }

  apart<T>(action: () => T): T {
    const { scope, stdin, words, isSubstitution } = this;
    const result = action();
    this.scope = scope;
    this.stdin = stdin;
    this.words = words;
    this.isSubstitution = isSubstitution;
    return result;
  }

  places(path: string): string[] {
    const { directories } = this.scope;
    for (const from of directories) this.spend(WORK_PER_STEP + 8 * (from.length + path.length));
    return directories.map((from) => this.footprint.root.resolve(path, from));
  }

  expand(text: string): string[] {
    const texts = expandBraces(text);
    this.spend(texts.length * (WORK_PER_STEP + text.length));
    return texts;
  }

  /** The places that a path may be, apart from those that are really another machine. */
  #findFiles(path: string): string[] {
    return (path === "-" ? [] : this.places(path)).filter((place) => {
      if (!NETWORK_FILE.test(place) && !NETWORK_SHARE.test(path)) return true;
      if (!/^\/dev\/tcp\/(?:localhost|127\.0\.0\.1)\//.test(place)) this.footprint.light(["untrusted", "outbound"]);
      return false;
    });
  }

  read(path: string): void {
    for (const place of this.#findFiles(path)) readFile(this.footprint, place);
  }

  write(path: string, text = ""): void {
    this.spend(text.length);
    for (const place of this.#findFiles(path)) writeFile(this.footprint, place, text, false);
  }

  replace(path: string, text = UNKNOWN): void {
    this.spend(text.length);
    const places = new Set(this.#findFiles(path));
    for (const place of places) writeFile(this.footprint, place, text, places.size === 1);
  }

  assign(name: string, value: string): void {
    this.spend(this.scope.variables.size * 8 + value.length);
    if (name.startsWith("TRIFENCE_")) this.footprint.deny(TOUCHES_KEYS);
    checkVariable(name, value, this);
    if (/_UR[IL]$/.test(name) && value.includes(UNKNOWN))
      (this.footprint.note.given ??= []).push(fingerprint(`variable ${name}`));
    notePrivatePlace(this.footprint, value);
    this.keepsDoubtfulText ||= this.footprint.mayReadSecret;
    this.scope = { ...this.scope, variables: new Map(this.scope.variables).set(name, value) };
  }

  /** Whether this call set a variable that holds an address, or an earlier one did in a shell that may have lived on. */
  protected wasSet(name: string): boolean {
    return this.scope.variables.has(name) || wasGiven(this.footprint.memory, `variable ${name}`);
  }

  variable(name: string): string {
    const { variables, directories } = this.scope;
    const value = variables.get(name);
    this.spend(8 * (value?.length ?? 0));
    if (value?.includes(UNKNOWN) && isCredentialVariable(name)) this.footprint.readSecret();
    if (value !== undefined || name !== "PWD") return value ?? readEnvironment(name, this.footprint);
    const { root } = this.footprint;
    if (directories.length > 1) return UNKNOWN;
    return root.path === undefined ? "." : root.absolute(directories[0] as string);
  }

  knows(name: string): boolean {
    return findProgram(name) !== undefined || this.#commands.describes(name);
  }

  appliesPolicyToUnknown(): boolean {
    const isSet = this.#commands.unknown !== undefined || this.footprint.rules.isStrict;
    if (isSet) this.unknown();
    return isSet;
  }

  unknown(): void {
    const { footprint } = this;
    const { legs, deny } = this.#commands.unknown ?? {};
    if (legs) footprint.light(legs);
    else footprint.runUnseen();
    footprint.deny(deny);
    footprint.show("composed");
    this.#mention([...this.words, this.stdin].join(" "));
  }

  #mention(text: string): void {
    this.spend(text.length);
    mentionAll(text, this);
  }

  /** A program's name, or its path if it is not installed under that name. */
  #identify(word: string): string {
    if (!/[/\\]/.test(word)) return word.replace(/\.(?:exe|cmd)$/i, "");
    const [place = UNKNOWN, ...others] = this.places(word);
    const path = others.some((other) => other !== place) ? `${UNKNOWN}/${baseName(place)}` : programPath(place);
    const installed = findWritten(this.footprint, place) ? undefined : INSTALLED.exec(path);
    return (installed?.[1] ?? installed?.[2])?.replace(/\.(?:exe|cmd)$/, "") ?? path;
  }

  run(words: readonly string[]): string {
    const [word, ...args] = words;
    if (word === undefined) return "";
    const name = this.#identify(word);
    return this.runAs(name, findProgram(name), args);
  }

  runAs(name: string, program: Program | undefined, args: readonly string[]): string {
    const words = [name, ...args];
    const { footprint } = this;
    const caller = footprint.program;
    const isObscured = this.stdin.includes(OBSCURED) || words.some((word) => word.includes(OBSCURED));
    this.words = words;
    for (const word of words) {
      this.spend(word.length + 8);
      notePrivatePlace(footprint, word);
    }
    this.enter();
    footprint.program = /^[\w.+-]+/.exec(baseName(name))?.[0] ?? "a program";
    const output = this.#runProgram(name, program, args);
    footprint.name("runs");
    footprint.program = caller;
    // What a program makes of an outsider's text is the outsider's too.
    return this.leave(output ?? (isObscured || footprint.carried?.hidden ? OBSCURED : UNKNOWN));
  }

  #runProgram(program: string, known: Program | undefined, args: readonly string[]): string | void {
    this.footprint.deny(this.#commands.findDenial(program, args));
    const found = this.#commands.findLabel(program, args);
    if (!found) {
      if (program.includes(OBSCURED)) return this.unknown();
      return known ? known(args, this) : (runStoredScript(program, args, this) ?? runLocal(program, args, this));
    }
    const { legs = [], like } = found.label;
    this.footprint.light(legs);
    return like ? this.run([...like.split(/\s+/), ...found.rest]) : this.#mention(args.join(" "));
  }
}
