import { TrifenceError, messageOf } from "../../../core/index.ts";
import { Problem } from "../../problem.ts";
import { toBase64 } from "../../upstream/base64.ts";
import { Secrets } from "../../upstream/secrets.ts";
import { isLoopbackHost, percentDecode } from "../../../core/net/index.ts";
import { listRecipients } from "./mail.ts";
import { writeMime, type OutgoingMail } from "./mime.ts";
import { SmtpConnection } from "./smtp-connection.ts";
import { Undelivered } from "./undelivered.ts";

export interface SmtpServer extends SocketAddress {
  startsWithTls: boolean;
  isLoopback: boolean;
  login?: { user: string; password: string };
  /** Set where the Worker's own outbound connections go to a proxy, which carries only HTTP. */
  network?: Fetcher;
}

/** The server said no. */
class Rejection extends TrifenceError {
  constructor(message: string) {
    super("ERR_TRIFENCE_SMTP_REJECTED", message);
  }
}

class HandshakeFailure extends TrifenceError {
  constructor(message: string) {
    super("ERR_TRIFENCE_SMTP_TLS", message);
  }
}

/** `template` is split before it is filled, so a secret may hold any character. */
export function parseSmtpServer(template: string, expand: (template: string) => string): SmtpServer {
  const isWhole = template.startsWith("$");
  const text = isWhole ? expand(template) : template;
  const [, scheme, login, place = ""] = /^(smtps?):\/\/(?:(.*)@)?([^@]*)$/.exec(text) ?? [];
  const address = URL.parse(`smtp://${isWhole ? place : expand(place)}`);
  if (!scheme || !address) throw new Problem(500, "gateway.email.smtp must be smtp://host:port or smtps://host:port.");
  const { hostname, port } = address;
  const fill = (part: string): string => (isWhole ? percentDecode(part) : expand(percentDecode(part)));
  const [, user = "", password = ""] = /^([^:]*):?(.*)$/.exec(login ?? "") ?? [];
  return {
    hostname,
    port: Number(port || (scheme === "smtps" ? 465 : 587)),
    startsWithTls: scheme === "smtps",
    isLoopback: isLoopbackHost(hostname),
    login: login ? { user: fill(user), password: fill(password) } : undefined,
  };
}

/** `what` names the command in an error, since its line may hold a password. */
async function command(connection: SmtpConnection, line: string | undefined, what: string): Promise<string> {
  if (line !== undefined) await connection.write(`${line}\r\n`);
  const { code, text } = await connection.answer();
  if (code >= 400) throw new Rejection(`it refused ${what}: ${text.slice(0, 300)}`);
  return text;
}

const offers = (greeting: string, extension: string): boolean =>
  new RegExp(`^250[ -]${extension}\\b`, "im").test(greeting);

/** Greets the server, starts TLS and logs in. Gives the extensions that it offers. */
async function open(
  connection: SmtpConnection,
  server: SmtpServer,
  domain: string,
  triesTls: boolean,
): Promise<string> {
  const greet = (): Promise<string> => command(connection, `EHLO ${domain}`, "the greeting");
  await command(connection, undefined, "the connection");
  let greeting = await greet();
  const upgrades = triesTls && !server.startsWithTls && offers(greeting, "STARTTLS");
  if (upgrades) {
    await command(connection, "STARTTLS", "STARTTLS");
    connection.startTls();
    greeting = await greet().catch((error: unknown) => {
      throw new HandshakeFailure(`TLS could not be started; check its certificate (${messageOf(error)})`);
    });
  }
  if (!server.login) return greeting;
  if (!upgrades && !server.startsWithTls && !server.isLoopback) {
    throw new Error("it offers no TLS, and the password is not sent in the clear");
  }
  const { user, password } = server.login;
  const usesPlain = offers(greeting, "AUTH.*\\bPLAIN");
  const lines = usesPlain
    ? [`AUTH PLAIN ${toBase64(`\0${user}\0${password}`)}`]
    : ["AUTH LOGIN", toBase64(user), toBase64(password)];
  for (const line of lines) await command(connection, line, "the login");
  return greeting;
}

/** Sends to all the recipients, or to none. */
export async function sendBySmtp(server: SmtpServer, mail: OutgoingMail, triesTls = true): Promise<void> {
  const { hostname, port, login } = server;
  const sender = mail.from.address;
  const recipients = listRecipients(mail);
  let connection: SmtpConnection | undefined;
  let handedOver = false;
  try {
    connection = new SmtpConnection({ hostname, port }, server.startsWithTls ? "on" : "starttls", server.network);
    const greeting = await open(connection, server, sender.split("@")[1] as string, triesTls);
    const needsUtf8 = /[^ -~]/.test(sender + recipients.join(""));
    if (needsUtf8 && !offers(greeting, "SMTPUTF8")) throw new Error("it takes only ASCII addresses");
    await command(connection, `MAIL FROM:<${sender}>${needsUtf8 ? " SMTPUTF8" : ""}`, "the sender");
    for (const recipient of recipients) await command(connection, `RCPT TO:<${recipient}>`, recipient);
    await command(connection, "DATA", "the mail");
    // A line that is only a dot would end the message, so every leading dot is doubled.
    for (const piece of writeMime(mail)) await connection.write(piece.replaceAll(/^\./gm, ".."));
    handedOver = true;
    await command(connection, ".", "the mail");
    await connection.write("QUIT\r\n").catch(() => undefined);
  } catch (error) {
    // A mail catcher on this machine seldom has a real certificate, and nothing crosses a network to reach it.
    if (error instanceof HandshakeFailure && server.isLoopback && !login) {
      return sendBySmtp(server, mail, false);
    }
    const secrets = login
      ? [login.password, toBase64(login.password), toBase64(`\0${login.user}\0${login.password}`)]
      : [];
    const fault = new Secrets(secrets).conceal(messageOf(error)).replace(/\.$/, "");
    const cause = `The mail server ${hostname}:${port} failed: ${fault}.`;
    if (!handedOver || error instanceof Rejection) throw new Undelivered(cause);
    throw new Problem(502, `${cause} The mail may have been sent. The gateway does not retry.`);
  } finally {
    connection?.close();
  }
}
