// The package ships no types. These are the parts that Waypost uses: it does its own sending.
declare module 'web-push' {
  export function generateVAPIDKeys(): { publicKey: string; privateKey: string };

  /** The signature is good for 12 hours. */
  export function getVapidHeaders(
    audience: string,
    subject: string,
    publicKey: string,
    privateKey: string,
    encoding: 'aes128gcm',
  ): { Authorization: string };

  export function encrypt(
    p256dh: string,
    auth: string,
    payload: string,
    encoding: 'aes128gcm',
  ): { cipherText: Buffer };
}
