// Talks to the service that this page came from.

export const model = await (await fetch("model")).json();

export class BusyError extends Error {}

/** Return the answer for a picture's file, or throw an error whose message names the cause. */
export async function predict(file) {
  if (file.size > model.most_megabytes * 1e6) {
    throw new Error(`This file is larger than ${model.most_megabytes} MB. Scale it down first.`);
  }
  const body = new FormData();
  body.append("picture", file);
  const response = await fetch("predict", { method: "POST", body }).catch(() => {
    throw new Error("The file could not be sent. Check that it is a picture, and that fer serve still runs.");
  });
  const answer = await response.json().catch(() => ({ error: `The service failed (${response.status}).` }));
  if (answer.error) throw new (response.status === 503 ? BusyError : Error)(answer.error);
  return answer;
}
