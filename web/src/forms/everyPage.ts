type Page<Item> = { items: Item[]; next_cursor: string | null };

/** For short lists that a picker must show whole. */
export async function everyPage<Item>(
  load: (query: { cursor?: string; limit: number }) => Promise<{ data?: Page<Item> }>,
) {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const { data } = await load({ cursor, limit: 200 });
    items.push(...(data?.items ?? []));
    cursor = data?.next_cursor ?? undefined;
  } while (cursor);
  return items;
}
