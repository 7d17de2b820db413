/** Why a request failed, in words for a person. `status` is 0 when no answer came. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly hint: string | null = null,
    readonly status = 0,
  ) {
    super(message);
  }
}

export function asFailure(error: unknown): Failure {
  return error instanceof Failure ? error : new Failure(error instanceof Error ? error.message : String(error));
}
