/** The whole answer to a query, with any errors. In its text, REPO stands for the repository. */
export async function askGraphql({ caller, owner, name }, text, variables) {
  const query = text.replaceAll("REPO", `repository(owner: "${owner}", name: "${name}")`);
  return caller.post("/api/graphql", { query, variables });
}

/** Its data. An error throws "TYPE The message". */
export async function graphql(repository, text, variables) {
  const { data, errors: [error] = [] } = await askGraphql(repository, text, variables);
  if (error) throw new Error(`${error.type} ${error.message}`);
  return data;
}

/** Runs one mutation, and returns the `fields` of its payload. */
export async function mutate(repository, name, input, fields = "clientMutationId") {
  const type = `${name[0].toUpperCase()}${name.slice(1)}Input`;
  return (await graphql(repository, `mutation($input: ${type}!) { ${name}(input: $input) { ${fields} } }`, { input }))[
    name
  ];
}

/** What `gh pr list` asks for when it is to show checks and reviews. */
export const PULL_LIST = `{ REPO { pullRequests(states: OPEN, first: 100, orderBy: { field: CREATED_AT, direction: DESC }) {
  totalCount
  pageInfo { hasNextPage endCursor }
  nodes {
    number title state url isDraft createdAt headRefName isCrossRepository reviewDecision mergeStateStatus
    author { login ... on User { id name } }
    headRepositoryOwner { id login ... on User { name } }
    labels(first: 100) { totalCount nodes { id name color description } }
    reviews(first: 100) {
      totalCount
      pageInfo { hasNextPage endCursor }
      nodes {
        id state body submittedAt authorAssociation author { login } commit { oid }
        reactionGroups { content users { totalCount } }
      }
    }
    statusCheckRollup: commits(last: 1) { nodes { commit { statusCheckRollup { contexts(first: 100) {
      pageInfo { hasNextPage endCursor }
      nodes {
        __typename
        ... on StatusContext { context state targetUrl createdAt description }
        ... on CheckRun {
          name status conclusion startedAt completedAt detailsUrl checkSuite { workflowRun { workflow { name } } }
        }
      }
    } } } } }
  }
} } }`;
