/** The most queries that are sent before the first of them is answered. */
export const PIPELINE_DEPTH = 64;

/** For a query about each of any number of things: many share a round trip. Keeps their order. */
export async function askEach<Item, Answer>(
  items: readonly Item[],
  ask: (item: Item) => Promise<Answer>,
): Promise<Answer[]> {
  const answers: Answer[] = [];
  for (let start = 0; start < items.length; start += PIPELINE_DEPTH)
    answers.push(...(await Promise.all(items.slice(start, start + PIPELINE_DEPTH).map(ask))));
  return answers;
}
