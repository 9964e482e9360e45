/** Hands the user a file that came through the API client, which shows a refusal where a plain link would not. */
export function saveAs(name: string, content: Blob | string | undefined) {
  const address = URL.createObjectURL(new Blob([content ?? ""], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
