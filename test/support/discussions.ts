// Many issues, written straight into the database.
import { findRepository } from "../../src/forge/repositories.ts";

/** Adds issues up to the number, each with a label, an assignee and a comment. */
export function fillIssues({ instance, owner, name }, lastNumber) {
  const { db } = instance.app;
  const { id: repositoryId, ownerId: authorId } = findRepository(db, owner, name);
  const labelId = db.insert("labels", { repositoryId, name: "filled", colour: "d9485f", description: "" });
  db.transaction(() => {
    for (let number = 1; number <= lastNumber; number++) {
      const written = { body: "Text. ".repeat(50), authorId, author: owner, createdAt: number, updatedAt: number };
      const issueId = db.insert("issues", {
        repositoryId,
        number,
        kind: "issue",
        title: `Issue ${number}`,
        ...written,
      });
      db.insert("issue_labels", { issueId, labelId });
      db.insert("issue_assignees", { issueId, userId: authorId });
      db.insert("comments", { issueId, ...written });
    }
  });
}
