import { X509Certificate, generateKeyPairSync, sign } from "node:crypto";

function der(tag: number, ...parts: (Buffer | string)[]) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const { length } = body;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
  return Buffer.concat([Buffer.from([tag, ...size]), body]);
}

const sequence = (...parts) => der(0x30, ...parts);
const hex = (text) => Buffer.from(text, "hex");

/** A new self-signed certificate for localhost. Node can read certificates but not make them. */
export function selfSigned(owner: string) {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const ecdsaWithSha256 = sequence(der(6, hex("2a8648ce3d040302")));
  const name = sequence(der(0x31, sequence(der(6, hex("550403")), der(0x0c, owner))));
  const altName = sequence(der(6, hex("551d11")), der(4, sequence(der(0x82, "localhost"))));
  const signed = sequence(
    der(0xa0, der(2, hex("02"))),
    der(2, hex("01")),
    ecdsaWithSha256,
    name,
    sequence(der(0x17, "200101000000Z"), der(0x17, "491231000000Z")),
    name,
    publicKey.export({ type: "spki", format: "der" }),
    der(0xa3, sequence(altName)),
  );
  const certificate = sequence(signed, ecdsaWithSha256, der(3, hex("00"), sign("sha256", signed, privateKey)));
  return {
    cert: new X509Certificate(certificate).toString(),
    key: privateKey.export({ type: "pkcs8", format: "pem" }),
  };
}
