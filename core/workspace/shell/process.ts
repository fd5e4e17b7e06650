import { CONTROLS_GUARD, TOUCHES_KEYS, type Footprint } from "../footprint.ts";
import { UNKNOWN, expandBraces } from "../paths.ts";
import { programPath, type Commands } from "./commands.ts";
import type { Shell } from "./context.ts";
import { readEnvironment, steersPrograms } from "./environment.ts";
import { PROGRAMS } from "./programs/index.ts";
import { newScope, type Scope } from "./scope.ts";

/** Loops, functions and variables multiply a script, so the work is counted and not the text. */
const MOST_WORK = 1 << 24;
const WORK_PER_STEP = 256;
const DEEPEST_NESTING = 200;

/** Folders whose programs are taken to be what their names say. */
const INSTALLED =
  /^(?:\/(?:usr\/(?:local\/)?|opt\/homebrew\/)?s?bin|.*\/node_modules\/\.bin|.*\/\.?venv\/bin|\.\/vendor\/bin|(?:~|\/root|\/(?:home|Users)\/[^/]+)\/(?:\.cargo|\.local|go)\/bin)\/([^/]+)$|^\.\/(?:.*\/)?(gradlew|mvnw|(?<=bin\/)(?:rails|rspec|rake|rubocop|bundle))$/;
const NETWORK_DEVICE = /^\/(?:dev|inet\d?)\/(?:tcp|udp)\//;
const KEY_NAME = /TRIFENCE_(?:HARNESS_)?KEY/;
const GUARD_COMMAND = /trifence(?:@[\w.]{1,20})?\W{1,6}(?:approvals|hook|serve|init)\b/;

/** Runs programs on paper: it finds what each is, and keeps the state that they share. */
export abstract class Process implements Shell {
  readonly footprint: Footprint;
  scope: Scope;
  stdin = "";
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
    if (this.#work > MOST_WORK) throw new Error("the command is too long or repeats too much");
  }

  /** Goes one level deeper, until `leave`. A script that throws is abandoned, so nothing needs restoring. */
  protected enter(): void {
    this.spend(WORK_PER_STEP);
    if (++this.#depth > DEEPEST_NESTING) throw new Error("the command nests too deeply");
  }

  protected leave(output: string | void): string {
    this.#depth--;
    return output ?? UNKNOWN;
  }

  apart<T>(action: () => T): T {
    const { scope, stdin, words } = this;
    const result = action();
    this.scope = scope;
    this.stdin = stdin;
    this.words = words;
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

  read(path: string): void {
    for (const place of path === "-" ? [] : this.places(path)) {
      if (NETWORK_DEVICE.test(place)) this.footprint.light("untrusted", "outbound");
      else this.footprint.read(place);
    }
  }

  write(path: string): void {
    for (const place of this.places(path)) {
      if (NETWORK_DEVICE.test(place)) this.footprint.light("untrusted", "outbound");
      else this.footprint.touch(place, "write");
    }
  }

  replace(path: string): void {
    const [place = UNKNOWN, ...others] = this.places(path);
    if (others.every((other) => other === place) && !NETWORK_DEVICE.test(place)) this.footprint.replace(place);
    else this.write(path);
  }

  assign(name: string, value: string): void {
    this.spend(this.scope.variables.size * 8 + value.length);
    if (name.startsWith("TRIFENCE_")) this.footprint.deny(TOUCHES_KEYS);
    if (steersPrograms(name, value)) this.unknown();
    this.scope = { ...this.scope, variables: new Map(this.scope.variables).set(name, value) };
  }

  variable(name: string): string {
    const { variables, directories } = this.scope;
    const value = variables.get(name);
    this.spend(8 * (value?.length ?? 0));
    if (value !== undefined || name !== "PWD") return value ?? readEnvironment(name, this.footprint);
    const { root } = this.footprint;
    if (directories.length > 1) return UNKNOWN;
    return root.path === undefined ? "." : root.absolute(directories[0] as string);
  }

  unknown(): void {
    const { legs = [], deny } = this.#commands.unknown;
    this.footprint.light(...legs);
    this.footprint.deny(deny);
    this.#mention([...this.words, this.stdin].join(" "));
  }

  #mention(text: string): void {
    if (GUARD_COMMAND.test(text)) this.footprint.deny(CONTROLS_GUARD);
    if (KEY_NAME.test(text)) this.footprint.deny(TOUCHES_KEYS);
    for (const from of this.scope.directories) {
      this.spend(text.length * (1 + (from.length >> 4)));
      this.footprint.mention(text, from);
    }
  }

  #programOf(name: string): string {
    if (!name.includes("/")) return name;
    const [place = UNKNOWN, ...others] = this.places(name);
    const path = others.some((other) => other !== place) ? UNKNOWN : programPath(place);
    const installed = INSTALLED.exec(path);
    return installed?.[1] ?? installed?.[2] ?? path;
  }

  run(words: readonly string[]): string {
    const name = words[0];
    if (name === undefined) return "";
    this.words = words;
    for (const word of words) this.spend(word.length + 8);
    this.enter();
    return this.leave(this.#runProgram(this.#programOf(name), words.slice(1)));
  }

  #runProgram(program: string, args: readonly string[]): string | void {
    this.footprint.deny(this.#commands.denialOf(program, args));
    const found = this.#commands.labelOf(program, args);
    if (!found) {
      const known = PROGRAMS.get(program) ?? PROGRAMS.get(program.replace(/(?<=^python|^pip)[\d.]+$/, ""));
      return known ? known(args, this) : this.unknown();
    }
    const { legs = [], like } = found.label;
    this.footprint.light(...legs);
    return like ? this.run([...like.split(/\s+/), ...found.rest]) : this.#mention(args.join(" "));
  }
}
