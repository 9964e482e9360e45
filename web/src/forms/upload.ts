import { ApiError, csrfHeader, type Schemas } from "@/api/client";
import { randomId } from "./idempotency";

/** Into a folder of its own, so that it replaces no file that a preset names. `fetch` reports no progress. */
export function upload(file: File, signal: AbortSignal, onProgress: (share: number) => void) {
  const path = `uploads/${new Date().toISOString().slice(0, 10)}-${randomId().slice(-5)}/${file.name}`;
  return new Promise<Schemas["WorkspaceFile"]>((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("PUT", `/api/v1/files/workspace/${encodeURIComponent(path)}`);
    const headers = { ...csrfHeader(), "Content-Type": "application/octet-stream" };
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => onProgress(total ? loaded / total : 0);
    request.onload = () => {
      const { status, response } = request;
      if (status < 300) resolve(response);
      else reject(new ApiError(status, response?.detail ?? `The server answered ${status}.`));
    };
    request.onerror = () => reject(new ApiError(0, "The upload was cut off."));
    request.onabort = () => reject(signal.reason);
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}
