import type * as z from "zod/mini";
import type { ResultEvent } from "../events.ts";
import { sizeOf } from "../json.ts";
import { citeCall, type Call } from "../labels/call.ts";
import { destinationsOf } from "../labels/destinations.ts";
import { entryKeys, mapping, refusal } from "../policy-file/fields.ts";
import {
  Ledger,
  PendingText,
  Vouching,
  checkCall,
  checkLooseValues,
  createPrompt,
  explainUnchecked,
  explainUnvouched,
  isAction,
  isTypedWebRead,
  isUsersQuestion,
  listTexts,
  markFormat1Overflow,
  migrateLedger,
  migrateNote,
  onlyOpens,
  traceValue,
  type CheckedValue,
  type IndexPlan,
  type IndexedText,
  type LedgerNote,
  type NewSource,
  type StoredLedger,
  type Unchecked,
} from "../provenance/index.ts";
import { defineKind, type SessionView } from "./policy.ts";

const schema = mapping({ ...entryKeys("provenance"), verdict: refusal("ask") });

const MAX_RESULT_SIZE = 2 * 1024 * 1024;
const ONLY_WORDS: IndexPlan = { vouches: [], links: false, words: true };
const UNREAD = "unread";
const EMPTY_LEDGER = new Ledger();

const qualifyId = ({ session, id }: Call): string => `${session} ${id}`;

/** A plain lookup vouches for all that it returns. Any other tool vouches only for what its label declares. */
function listVouchingFields({ label, legs, lookup }: Call): IndexPlan["vouches"] {
  return label.vouches ?? ((lookup && !legs.untrusted) || ONLY_WORDS.vouches);
}

/** Anything but a plain read may keep what it is given. */
function mayStore(call: Call): boolean {
  return isAction(call) || !(call.legs.private || call.legs.untrusted);
}

/** A page that the user asked to have read may be the attacker's, so private data must not be sent along to it. */
function sendsToPage(call: Call): boolean {
  return call.legs.untrusted && destinationsOf(call).some((to) => to.kind === "url" && !onlyOpens(call, to));
}

function indexResult(
  { content, error, status = 200, unverified }: ResultEvent,
  call: Call,
): IndexedText | typeof UNREAD {
  // A call that failed or was redirected, and has no content, gave the agent no text.
  if (content === undefined) return error || (status >= 300 && status < 400) ? {} : UNREAD;
  const size = sizeOf(content);
  if (size > MAX_RESULT_SIZE) return UNREAD;
  const isBelieved = !error && !unverified && status < 300;
  return new PendingText(content, size, {
    vouches: isBelieved ? listVouchingFields(call) : ONLY_WORDS.vouches,
    links: isBelieved && call.label.links === true,
    words: call.legs.untrusted,
    args: call.args,
  });
}

/** What a call's arguments add to the ledger. A value that a result vouched for is noted as used, not as written. */
function noteArguments(call: Call, checked: CheckedValue[], mayPersist: boolean): LedgerNote {
  const used: LedgerNote["used"] = [];
  const vouched = new Set<string>();
  for (const { value, voucher } of checked) {
    if (voucher?.by !== "result") continue;
    used.push({ ...voucher.source, text: { [voucher.isLink ? "links" : "values"]: voucher.hash } });
    if (!voucher.isLink) vouched.add(value.text);
  }
  const { args } = call;
  const written = vouched.size > 0 ? listTexts(args).filter((text) => !vouched.has(text)) : args;
  const text = new PendingText(written, sizeOf(args), ONLY_WORDS);
  return { source: { kind: "written", from: citeCall(call, "ran"), text, mayPersist }, used };
}

export const provenance = defineKind<z.infer<typeof schema>, Ledger, LedgerNote, IndexedText | typeof UNREAD>({
  use: "provenance",
  summary: "After untrusted text, holds a call that sends or changes something unless its values are vouched for.",
  schema,
  compile({ verdict = "ask" }, { isTrusted }) {
    const openVouching = (ledger: Ledger, { vars }: SessionView): Vouching => new Vouching(ledger, vars, isTrusted);

    // One decision asks up to three times: for trifecta, to judge the call, and to record it.
    let last: { call: Call; session: SessionView; checked: CheckedValue[] | Unchecked } | undefined;
    function check(call: Call, ledger: Ledger, session: SessionView): CheckedValue[] | Unchecked {
      if (last?.call !== call || last.session !== session) {
        const checked = checkCall(call, openVouching(ledger, session), (to) => session.isReader(to));
        last = { call, session, checked };
      }
      return last.checked;
    }

    function classifyResult(call: Call, ledger: Ledger, session: SessionView): NewSource["kind"] {
      if (call.legs.untrusted) return "untrusted";
      // Asked now, not at the call: a sub-agent that began in a clean session may have read the web since.
      const isSteered =
        !call.label.vouches && session.untrusted && !isUsersQuestion(call, openVouching(ledger, session));
      return isSteered ? "steered" : "trusted";
    }

    return {
      judge(call, ledger = EMPTY_LEDGER, session) {
        const untrusted = isAction(call) && session.untrusted;
        if (!untrusted || isTypedWebRead(call, ledger.facts.prompts)) return undefined;
        const checked = check(call, ledger, session);
        if (typeof checked === "string") return { verdict, ...explainUnchecked(call, checked, untrusted) };
        const [first, ...rest] = checked.filter(({ voucher }) => !voucher);
        if (!first) return undefined;
        const vouching = openVouching(ledger, session);
        return { verdict, ...explainUnvouched(call, [first, ...rest], { ledger, vouching, untrusted }) };
      },
      describe(_tool, { destinations, audience, targets, typed, shell }) {
        const isCheckable = destinations ?? audience ?? targets ?? typed ?? shell;
        return { verdict, always: true, when: isCheckable ? "unless vouched for" : undefined };
      },
      vouchesFor(call, ledger = EMPTY_LEDGER, session) {
        // A target does not say who will read the call, and nobody vouched for an audience: either may be outsiders.
        if (!(call.label.destinations ?? call.label.typed ?? call.reaches) || sendsToPage(call)) return false;
        const checked = check(call, ledger, session);
        return typeof checked !== "string" && checked.every(({ voucher }) => voucher);
      },
      trace(call, ledger = EMPTY_LEDGER, session) {
        const checked = check(call, ledger, session);
        const vouching = openVouching(ledger, session);
        const values = typeof checked === "string" ? checkLooseValues(call, vouching) : checked;
        return values.map((one) => traceValue(one, vouching));
      },

      recordPrompt({ text = "", legs }, from, isUsers) {
        if (isUsers) return { prompt: createPrompt(text) };
        const isPrivate = legs?.includes("private") || undefined;
        return { source: { kind: "untrusted", from, isPrivate, text: new PendingText(text, text.length, ONLY_WORDS) } };
      },
      recordCall(call, ledger = EMPTY_LEDGER, session) {
        const awaits = call.legs.untrusted ? qualifyId(call) : undefined;
        if (!session.untrusted) return awaits === undefined ? undefined : { awaits };
        if (call.argsDropped) return { awaits, missedArguments: true };
        const mayPersist = mayStore(call) && !isUsersQuestion(call, openVouching(ledger, session));
        const checked = isAction(call) ? check(call, ledger, session) : [];
        const { source, used } = noteArguments(call, typeof checked === "string" ? [] : checked, mayPersist);
        return { source, used, awaits };
      },
      recordUnknown: () => ({ missedUntrusted: true }),

      watches(call) {
        const fields = listVouchingFields(call);
        return call.legs.untrusted || fields === true || fields.length > 0;
      },
      inspects: (call) => [listVouchingFields(call), call.label.links, call.legs.untrusted],
      alwaysFinds: true,
      inspect: indexResult,
      recordResult(text, call, ledger = EMPTY_LEDGER, session) {
        if (text === UNREAD) return { missedUntrusted: call.legs.untrusted };
        const { vouches } = call.label;
        const source = {
          kind: classifyResult(call, ledger, session),
          from: citeCall(call, "ran"),
          isPrivate: call.legs.private || undefined,
          fields: vouches === true ? undefined : vouches,
          text,
        };
        return { source, arrived: qualifyId(call) };
      },
    };
  },
  apply(ledger = new Ledger(), note) {
    if (note.format1Size !== undefined) markFormat1Overflow(ledger, note.format1Size);
    return ledger.record(note);
  },
  restore: (stored) => (stored instanceof Ledger ? stored : new Ledger(stored as StoredLedger)),
  fromFormat1: { state: migrateLedger, note: migrateNote },
});
