// Plain JavaScript with its types beside it, so that any runtime and any tsconfig can import it from node_modules.

export function defineWorkflow({ jobs: given, ...settings }, addJobs) {
  const jobs = new Map(Object.entries(given ?? {}));
  const workflow = {
    job(id, definition) {
      if (jobs.has(id)) throw new Error(`two jobs have the id "${id}"`);
      jobs.set(id, definition);
      return id;
    },
    ids: () => [...jobs.keys()],
  };
  if (typeof addJobs?.(workflow)?.then === "function") {
    throw new Error("the function given to defineWorkflow cannot be async. Await what it needs before calling it");
  }
  return { ...settings, jobs: Object.fromEntries(jobs) };
}

export function expression(text) {
  return `\${{ ${text} }}`;
}
