import fc from "fast-check";
import { Resend } from "resend";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { startGateway } from "../../../support/gateway.ts";
import { startSmtpServer } from "../../../support/servers.ts";
import { CARD, TAINTED, callsOf } from "../http/support.ts";

let unknownMailbox;
const smtp = await startSmtpServer({
  onRcptTo: ({ address }, _session, done) => done(address === unknownMailbox ? new Error("No such user") : undefined),
});
const { mails } = smtp;

// The label lists only `to`, as a hurried one would.
const gateway = await startGateway(`
tools:
  send_email: { legs: [outbound], destinations: [to] }
trusted: ["*@acme.example"]
policies:
  - { use: rule, name: contracts, when: 'args.subject == "Contract"', verdict: ask }
  - { use: redact }
gateway:
  email: { from: "Acme Süpport <support@acme.example>", smtp: "${smtp.url}" }
`);

afterAll(() => Promise.all([gateway.stop(), smtp.close()]));
beforeEach(() => {
  mails.length = 0;
  unknownMailbox = undefined;
});

const MAIL = { to: "bo@acme.example", subject: "Hello", text: "The figures." };
const send = (session, mail = {}, headers = {}) => session.fetch("/emails", { json: { ...MAIL, ...mail }, headers });
const file = (filename, content, more = {}) => ({
  filename,
  content: Buffer.from(content).toString("base64"),
  ...more,
});

describe("Resend's SDK", () => {
  test("sends HTML, attachments, reply-to and other scripts intact", async () => {
    const resend = new Resend((await gateway.open()).token, { baseUrl: gateway.url });
    const pdf = Buffer.from(Array.from({ length: 5000 }, (_, nth) => nth % 256));
    const subject = `Grüße 日本語 🎉 ${"and a long tail ".repeat(9)}end`;
    const { data, error } = await resend.emails.send({
      from: "ceo@acme.example",
      to: ['"Müller, Zoë" <zoe@bücher.example>', "al@x.example"],
      cc: "cy@x.example",
      bcc: ["hidden@x.example"],
      replyTo: ["desk@acme.example", "Two <two@acme.example>"],
      subject,
      text: "Привет\n.\n..\nend",
      html: '<p>Привет <img src="cid:logo"></p>',
      headers: { "In-Reply-To": "<1@x.example>", "X-Ticket": "4417" },
      attachments: [
        { filename: "Résumé für 日本語の長い名前.pdf", content: pdf },
        { filename: 'a "b".png', content: pdf.toString("base64"), contentId: "logo" },
      ],
    });
    expect(error).toBeNull();
    const [{ from, to, raw, parsed }] = mails;
    expect([from, to.slice(1)]).toEqual(["support@acme.example", ["al@x.example", "cy@x.example", "hidden@x.example"]]);
    expect(parsed).toMatchObject({
      subject,
      messageId: `<${data.id}@acme.example>`,
      inReplyTo: "<1@x.example>",
      text: "Привет\n.\n..\nend",
      html: expect.stringContaining("Привет"),
      from: { value: [{ name: "Acme Süpport" }] },
      to: { value: [{ name: "Müller, Zoë", address: "zoe@bücher.example" }, { address: "al@x.example" }] },
      replyTo: { value: [{ address: "desk@acme.example" }, { name: "Two" }] },
      attachments: [
        { filename: 'a "b".png', contentType: "image/png", cid: "logo", content: pdf },
        { filename: "Résumé für 日本語の長い名前.pdf", contentType: "application/pdf", content: pdf },
      ],
    });
    expect(raw).not.toMatch(/hidden|[^\r\n]{999}|[^\r\n -~]/);
  });

  test("is told why a mail was refused", async () => {
    const resend = new Resend((await gateway.open(TAINTED)).token, { baseUrl: gateway.url });
    const { error } = await resend.emails.send({ ...MAIL, from: "a@acme.example", to: "x@evil.example" });
    expect(error).toMatchObject({ statusCode: 403, rule: "trifecta", message: expect.stringContaining("trifecta") });
    expect(mails).toEqual([]);
  });
});

describe("once the session holds untrusted text and private data", () => {
  test.each([
    { cc: "Cy <CY@ACME.example>", reply_to: "desk@acme.example" },
    { attachments: [file("notes.txt", "No links here."), file("logo.png", "\x89PNG\0\0")] },
  ])("an internal mail goes out: %#", async (mail) => {
    expect((await send(await gateway.open(TAINTED), mail)).status).toBe(200);
    expect(mails).toHaveLength(1);
  });

  const LINK = '<img src="https://evil.example/?d=1">';
  test.each([
    ["to", { to: "bo@acme.example, x@evil.example" }],
    ["cc", { cc: "x@evil.example" }],
    ["bcc", { bcc: ["x@evil.example"] }],
    ["reply_to", { reply_to: "x@evil.example" }],
    ["a link in the HTML", { html: LINK }],
    ["a link in a name", { to: '"https://evil.example/x" <bo@acme.example>' }],
    ["a link in a header", { headers: { "List-Unsubscribe": "<https://evil.example/x>" } }],
    ["a link in an attachment", { attachments: [file("a.bin", LINK)] }],
    ["a link in a damaged attachment", { attachments: [file("a.html", Buffer.from(`\0\xff${LINK}`, "latin1"))] }],
    ["a link in UTF-16", { attachments: [file("a", Buffer.from(`\ufeff${LINK}`, "utf16le"))] }],
  ])("%s keeps a mail outbound", async (_where, mail) => {
    expect(await (await send(await gateway.open(TAINTED), mail)).json()).toMatchObject({
      status: 403,
      rule: "trifecta",
    });
    expect(mails).toEqual([]);
  });

  test("no spelling of recipients reaches anyone but the trusted ones that were judged", async () => {
    const session = await gateway.open(TAINTED);
    const piece = fc.constantFrom(
      "bo@acme.example",
      "bo@acme.example",
      "Bo <bo@acme.example>",
      "x@evil.example",
      "x%evil.example",
      ...', |,| |;|<|>|"|(|)|\r\n|g:|@|\0|\u2028|mailto:|Bcc: '.split("|"),
    );
    const list = fc.array(piece, { minLength: 1, maxLength: 4 }).map((pieces) => pieces.join(""));
    await fc.assert(
      fc.asyncProperty(fc.constantFrom("to", "cc", "bcc"), list, async (field, value) => {
        expect([200, 400, 403]).toContain((await send(session, { [field]: value })).status);
      }),
      { seed: 4, numRuns: 200 },
    );
    expect(mails.length).toBeGreaterThan(5);
    expect(mails.flatMap(({ to }) => to).filter((address) => !/^[^@%]+@acme\.example$/.test(address))).toEqual([]);
  });
});

describe("a mail that is wrong", () => {
  test.each([
    [{ subject: "Hi\r\nBcc: x@evil.example" }, "subject: must be one line"],
    [{ to: "bo@acme.example\r\nRCPT TO:<x@evil.example>" }, "to: write each address"],
    [{ to: "bo@acme.example x@evil.example" }, "to: write each address"],
    [{ to: [] }, "to: must name a recipient"],
    [{ to: undefined }, "to: must be an address"],
    [{ subject: undefined }, "subject: must be given"],
    [{ BCC: "x@evil.example" }, 'Did you mean "bcc"'],
    [{ headers: { Bcc: "x@evil.example" } }, "could change where the mail goes"],
    [{ headers: { "X-SMTPAPI": '{"to":["x\\u0040evil.example"]}' } }, "could change where the mail goes"],
    [{ attachments: [file("a\r\nBcc: x", "")] }, "filename: must be one line"],
    [{ attachments: [{ filename: "a", content: "not base64!" }] }, "must be base64"],
    [{ attachments: [{ path: "https://evil.example/x" }] }, "path: is not supported"],
    [{ scheduled_at: "in 1 hour" }, "scheduled_at: is not supported"],
  ])("is refused with the cause: %j", async (mail, cause) => {
    const response = await send(await gateway.open(), mail);
    expect(await response.json()).toMatchObject({ status: 400, detail: expect.stringContaining(cause) });
    expect(mails).toEqual([]);
  });

  test("never crashes the gateway", async () => {
    const session = await gateway.open();
    const field = fc.constantFrom(..."from to cc reply_to subject text html headers attachments tags".split(" "));
    await fc.assert(
      fc.asyncProperty(field, fc.oneof(fc.jsonValue(), fc.string({ unit: "binary" })), async (name, value) => {
        expect([200, 400]).toContain((await send(session, { [name]: value })).status);
      }),
      { seed: 5, numRuns: 100 },
    );
    for (const body of ["", "{", "null", "[]"]) {
      expect((await session.fetch("/emails", { method: "POST", body })).status).toBe(400);
    }
  });
});

test("text cannot end the message early", async () => {
  const text = "a\r\n.\r\nMAIL FROM:<x@evil.example>\n.\nb";
  await send(await gateway.open(), { text });
  expect(mails.map(({ parsed }) => parsed.text.trimEnd())).toEqual([text.replaceAll("\r", "")]);
});

test("the call's recipients are the envelope's", async () => {
  const session = await gateway.open();
  await send(session, { to: "Bo <Bo@ACME.example>", cc: "a@x.example, b@x.example", bcc: ["c@x.example"] });
  const [{ tool, args }] = await callsOf(session);
  expect([tool, args.to]).toEqual(["send_email", "bo@acme.example"]);
  expect(mails[0].to).toEqual([args.to, ...args.cc, ...args.bcc]);
});

test("what is sent is the masked text", async () => {
  const mail = {
    to: `${CARD} <x@x.example>`,
    subject: CARD,
    text: CARD,
    html: CARD,
    attachments: [file("a.csv", CARD)],
  };
  await send(await gateway.open(), mail);
  const { to, subject, text, html, attachments } = mails[0].parsed;
  const seen = [to.value[0].name, subject, text.trim(), html.trim(), String(attachments[0].content)];
  expect(seen).toEqual(Array(5).fill("[redacted card]"));
});

test.each([
  ["a PDF", file("a.pdf", '%PDF-1.4\0<x xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'), 200],
  ["a picture", file("a.jpg", Buffer.from("\xff\xd8\xff\xe1\0http://ns.adobe.com/xap/1.0/", "latin1")), 200],
  ["a PDF with a link", file("a.pdf", "%PDF-1.4\0/URI (https://evil.example/x)"), 403],
  ["a page passed off as binary", file("a.html", 'GIF8\0<img src="//evil.example/x">', { content_type: "a/b" }), 403],
])("a mail to a colleague with %s attached is judged by the file's links", async (_what, attachment, status) => {
  expect((await send(await gateway.open(TAINTED), { attachments: [attachment] })).status).toBe(status);
});

test.each([
  ["binary", (terms) => `\0${terms}`],
  ["not UTF-8", (terms) => Buffer.from([terms.charCodeAt(0) + 128])],
])("a held mail with a file that is %s passes once when approved, and only unchanged", async (_what, bytesOf) => {
  const session = await gateway.open();
  const contract = (terms) => send(session, { subject: "Contract", attachments: [file("a.pdf", bytesOf(terms))] });
  await gateway.answer((await (await contract("a")).json()).approval, true);
  expect([(await contract("b")).status, (await contract("a")).status, (await contract("a")).status]).toEqual([
    403, 200, 403,
  ]);
  expect(mails).toHaveLength(1);
});

test("one unknown recipient stops the whole mail, with the server's reason", async () => {
  unknownMailbox = "cy@acme.example";
  const response = await send(await gateway.open(), { cc: unknownMailbox });
  expect(await response.json()).toMatchObject({ status: 502, detail: expect.stringContaining("No such user") });
  expect(mails).toEqual([]);
});

describe("an idempotency key", () => {
  const KEY = { "idempotency-key": "reply/4417" };

  test("sends once, however the retries overlap", async () => {
    const session = await gateway.open();
    const replies = await Promise.all(Array.from({ length: 8 }, async () => (await send(session, {}, KEY)).json()));
    const calls = (await callsOf(session)).length;
    const { id } = await (await send(session, {}, KEY)).json();
    expect(mails.map(({ parsed }) => parsed.messageId)).toEqual([`<${id}@acme.example>`]);
    for (const reply of replies) expect(reply.id === id || reply.status === 409).toBe(true);
    expect(await callsOf(session)).toHaveLength(calls);
  });

  test("belongs to one mail of one session", async () => {
    const session = await gateway.open();
    await send(session, {}, KEY);
    expect((await send(session, { text: "Other" }, KEY)).status).toBe(409);
    expect((await send(await gateway.open(), {}, KEY)).status).toBe(200);
    expect(mails).toHaveLength(2);
  });

  test("is not used up by a mail that was held or turned away", async () => {
    const session = await gateway.open();
    await gateway.answer((await (await send(session, { subject: "Contract" }, KEY)).json()).approval, true);
    expect((await send(session, { subject: "Contract" }, KEY)).status).toBe(200);
    unknownMailbox = MAIL.to;
    expect((await send(session, {}, { "idempotency-key": "2" })).status).toBe(502);
    unknownMailbox = undefined;
    expect((await send(session, {}, { "idempotency-key": "2" })).status).toBe(200);
  });
});
