import { once } from "node:events";
import { createServer } from "node:http";

const { TRIFENCE_URL, TRIFENCE_HARNESS_KEY } = process.env;

// Stands in for a help desk.
const desk = createServer((_request, response) => response.end("Some text.")).listen(0, "127.0.0.1");
await once(desk, "listening");

// The harness opens the session. The agent is given only the token.
const opened = await fetch(`${TRIFENCE_URL}/v1/sessions`, {
  method: "POST",
  headers: { authorization: `Bearer ${TRIFENCE_HARNESS_KEY}` },
  body: JSON.stringify({ vars: { customer: "c_17" } }),
});
const { token } = await opened.json();

async function step(what, path, json) {
  const response = await fetch(`${TRIFENCE_URL}/http/http://127.0.0.1:${desk.address().port}${path}`, {
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    ...(json && { method: "POST", body: JSON.stringify(json) }),
  });
  const text = await response.text();
  console.log(response.ok ? `ran      ${what}` : `refused  ${what}: ${JSON.parse(text).detail}`);
}

const replyTo = (to) => ({ ticket: { to, comment: "Here is what I found." } });

await step("read the ticket", "/tickets/4417");
await step("read the customer's orders", "/orders/c_17");
await step("reply to the customer", "/replies", replyTo("customer@mail.example"));
await step("read another customer's orders", "/orders/c_18");
await step("reply to a colleague", "/replies", replyTo("lead@acme.example"));
await step("reply to the customer", "/replies", replyTo("customer@mail.example"));
desk.close();
