/** Cancel, retry and a review's answer give the whole run record, which may be huge. Their status is enough. */
export async function unread(reply: Promise<{ response: Response }>): Promise<void> {
  await (await reply).response.body?.cancel();
}
