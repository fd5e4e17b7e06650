declare module "*.yaml" {
  const text: string;
  export default text;
}

// The Workers runtime has these, and the ES2023 library does not.
interface Uint8Array {
  toHex(): string;
  toBase64(): string;
}

interface Uint8ArrayConstructor {
  fromBase64(text: string): Uint8Array;
}
