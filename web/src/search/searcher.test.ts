import { expect, test } from "vitest";
import { Failure } from "../api/failure";
import { sampleCard } from "../api/samples";
import { hitOfCard, inShownOrder } from "./hits";
import { createSearcher } from "./searcher";

/** A searcher whose requests the test answers, by their number and in any order. */
function setUp() {
  const requests: ((answer: string | Failure) => void)[] = [];
  const searcher = createSearcher(
    () =>
      new Promise((resolve, reject) => {
        requests.push((answer) =>
          answer instanceof Failure ? reject(answer) : resolve({ hits: [hitOfCard(sampleCard(answer))], more: false }),
        );
      }),
    inShownOrder,
  );
  async function answer(number: number, value: string | Failure, done: Promise<void>) {
    requests[number]?.(value);
    await done;
    const { hits, failure } = searcher.state.get();
    return [...hits.map(({ id }) => id), ...(failure ? [failure.message] : [])];
  }
  return { searcher, answer, ask: (q: string) => searcher.ask({ q, limit: 10 }) };
}

test("an answer to what is no longer typed is dropped, early or late", async () => {
  const { ask, answer } = setUp();
  expect(await answer(0, "for a", ask("a"))).toEqual(["for a"]);
  const [early, late, last] = [ask("ab"), ask("abc"), ask("abcd")];
  expect(await answer(1, "for ab", early)).toEqual(["for a"]);
  expect(await answer(3, "for abcd", last)).toEqual(["for abcd"]);
  expect(await answer(2, new Failure("Late."), late)).toEqual(["for abcd"]);
});

test("a refresh does not starve the request before it, nor is it undone by it", async () => {
  const { searcher, ask, answer } = setUp();
  const [first, second, third] = [ask("a"), searcher.refresh(), searcher.refresh()];
  expect(await answer(0, "first", first)).toEqual(["first"]);
  expect(await answer(2, "third", third)).toEqual(["first", "third"]);
  expect(await answer(1, "second", second)).toEqual(["first", "third"]);
});

test("a failure keeps the hits of its own query only, until a request works", async () => {
  const { searcher, ask, answer } = setUp();
  await answer(0, "for a", ask("a"));
  expect(await answer(1, new Failure("Down."), searcher.refresh())).toEqual(["for a", "Down."]);
  expect(await answer(2, new Failure("Down."), ask("b"))).toEqual(["Down."]);
  expect(await answer(3, "for b", searcher.refresh())).toEqual(["for b"]);
});
