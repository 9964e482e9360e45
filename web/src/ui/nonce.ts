/** Libraries that add a style element need it to pass the Content-Security-Policy. */
export const styleNonce = document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.content ?? "";
