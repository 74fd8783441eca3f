-- Undelivered events of issues, pull requests and releases carried GitHub's JSON. They become facts with our own records,
-- which are read back out of that JSON so that it comes out the same. What it never had, such as why an issue was
-- closed, was only for the timeline, which has its entry already.

CREATE TEMP TABLE activities AS
SELECT id, payload ->> 'event' AS event, payload ->> 'action' AS action, payload -> 'sender' AS sender,
       coalesce(payload -> 'pull', payload -> 'issue') AS issue, payload -> 'payload' AS sent,
       coalesce(payload -> '$.payload.pull_request', payload -> '$.payload.issue') AS shown, NULL AS fact
FROM outbox WHERE type IN ('issue.activity', 'pull.activity');

-- A comment in a pull request's conversation came with only the part that is an issue.
UPDATE activities SET issue = json_set(
  issue, '$.headRepositoryId', headRepositoryId, '$.headOwner', headOwner, '$.headBranch', headBranch,
  '$.headSha', headSha, '$.pusherId', pusherId, '$.baseBranch', baseBranch, '$.baseSha', baseSha,
  '$.forkPoint', forkPoint, '$.mergeSha', mergeSha, '$.conflicts', json(conflicts), '$.commits', commits,
  '$.changedFiles', changedFiles, '$.additions', additions, '$.deletions', deletions, '$.isDraft', shown ->> 'draft',
  '$.mergedAt', iif(shown ->> '$.pull_request.merged_at' IS NULL, NULL, mergedAt),
  '$.mergedById', mergedById, '$.mergedBy', mergedBy, '$.mergeMethod', mergeMethod
)
FROM pulls WHERE event = 'issue_comment' AND issueId = issue ->> 'id';

UPDATE activities SET issue = json_set(
  issue,
  '$.association', shown ->> 'author_association',
  '$.isLocked', 0, '$.lockReason', NULL, '$.milestone', NULL,
  '$.comments', json_object('inConversation', shown ->> 'comments', 'inThreads', coalesce(shown ->> 'review_comments', 0)),
  '$.labels', json((
    SELECT json_group_array(json_object(
      'id', value ->> 'id', 'name', value ->> 'name', 'colour', value ->> 'color',
      'description', coalesce(value ->> 'description', '')
    )) FROM json_each(shown, '$.labels')
  )),
  '$.assignees', json((
    SELECT json_group_array(json_object('id', value ->> 'id', 'name', value ->> 'login'))
    FROM json_each(shown, '$.assignees')
  )),
  '$.headRepository', json((
    SELECT json_object(
      'id', repo ->> 'id', 'name', repo ->> 'name', 'fullName', repo ->> 'full_name',
      'ownerId', repo ->> '$.owner.id', 'owner', repo ->> '$.owner.login',
      'ownerKind', iif(repo ->> '$.owner.type' = 'Organization', 'organisation', 'user'),
      'description', coalesce(repo ->> 'description', ''), 'isPrivate', repo ->> 'private',
      'defaultBranch', repo ->> 'default_branch', 'isArchived', repo ->> 'archived', 'isMirror', 0,
      'forkOfId', iif(repo ->> 'fork', coalesce((SELECT forkOfId FROM repositories WHERE id = repo ->> 'id'), 0), NULL),
      'deletedParentOwnerId', NULL, 'mergeMethods', 'merge,squash,rebase', 'deletesMergedBranches', 0,
      'openIssues', (SELECT count(*) FROM issues WHERE repositoryId = repo ->> 'id' AND state = 'open'),
      'forks', (SELECT count(*) FROM repositories WHERE forkOfId = repo ->> 'id'),
      'createdAt', round(unixepoch(repo ->> 'created_at', 'subsec') * 1000),
      'pushedAt', round(unixepoch(repo ->> 'pushed_at', 'subsec') * 1000)
    ) FROM (SELECT shown ->> '$.head.repo' AS repo) WHERE repo IS NOT NULL
  ))
);

UPDATE activities SET issue = json_set(issue, '$.requestedReviewers', json('[]')) WHERE issue ->> 'kind' = 'pull';

UPDATE activities SET fact = CASE
  WHEN event LIKE '%comment' THEN json_object(
    'kind', iif(action = 'created', 'commented', 'comment_' || action),
    'oldBody', sent -> '$.changes.body.from',
    'comment', json((
      SELECT json_object(
        'id', comment ->> 'id', 'issueId', issue ->> 'id', 'body', comment -> 'body',
        'threadId', (SELECT threadId FROM comments WHERE id = comment ->> 'id'),
        'reviewId', comment -> 'pull_request_review_id',
        'authorId', comment ->> '$.user.id', 'author', comment ->> '$.user.login',
        'association', comment ->> 'author_association',
        'createdAt', round(unixepoch(comment ->> 'created_at', 'subsec') * 1000),
        'updatedAt', round(unixepoch(comment ->> 'updated_at', 'subsec') * 1000),
        'issue', json_object('kind', issue ->> 'kind', 'number', issue ->> 'number'),
        'position', json(iif(event = 'issue_comment', NULL, json_object(
          'path', comment -> 'path', 'line', comment -> 'line', 'side', comment -> 'side',
          'subject', 'line', 'earlierLines', 0,
          'originalLine', comment -> 'original_line', 'originalSha', comment -> 'original_commit_id',
          'excerpt', comment -> 'diff_hunk', 'headSha', comment -> 'commit_id',
          'firstCommentId', coalesce(comment ->> 'in_reply_to_id', comment ->> 'id')
        )))
      ) FROM (SELECT sent -> 'comment' AS comment)
    ))
  )
  WHEN event = 'pull_request_review' THEN json_object(
    'kind', iif(action = 'submitted', 'reviewed', 'review_dismissed'),
    'reason', '',
    'review', json((
      SELECT json_object(
        'id', id, 'issueId', issueId, 'authorId', authorId, 'author', author, 'verdict', verdict, 'body', body,
        'sha', sha, 'isDismissed', action = 'dismissed', 'createdAt', createdAt,
        'association', sent ->> '$.review.author_association', 'pullNumber', issue ->> 'number'
      ) FROM reviews WHERE reviews.id = sent ->> '$.review.id'
    ))
  )
  WHEN sent -> '$.changes.base' IS NOT NULL THEN json_object(
    'kind', 'base_changed', 'oldBranch', sent -> '$.changes.base.ref.from', 'oldSha', sent -> '$.changes.base.sha.from',
    'branch', issue -> 'baseBranch', 'endedApprovals', 0
  )
  -- The patch leaves out whichever did not change.
  WHEN action = 'edited' THEN json_patch('{"kind":"edited"}', json_object(
    'oldTitle', sent -> '$.changes.title.from', 'oldBody', sent -> '$.changes.body.from'
  ))
  WHEN action LIKE '%labeled' THEN json_object('kind', action, 'label', json_object(
    'id', sent ->> '$.label.id', 'name', sent ->> '$.label.name', 'colour', sent ->> '$.label.color',
    'description', coalesce(sent ->> '$.label.description', '')
  ))
  WHEN action LIKE '%assigned' THEN json_object(
    'kind', action, 'assignee', json_object('id', sent ->> '$.assignee.id', 'name', sent ->> '$.assignee.login')
  )
  WHEN action = 'closed' AND issue ->> 'mergedAt' IS NOT NULL THEN json_object(
    'kind', 'merged', 'branch', issue -> 'baseBranch', 'sha', issue -> 'mergeSha'
  )
  WHEN action = 'closed' THEN json_object('kind', 'closed', 'reason', coalesce(issue ->> 'stateReason', 'completed'))
  WHEN action = 'synchronize' THEN json_object('kind', 'pushed', 'before', sent -> 'before', 'after', sent -> 'after')
  WHEN action = 'dequeued' THEN json_object('kind', 'ejected', 'reason', sent -> 'reason')
  ELSE json_object('kind', action)
END;

UPDATE outbox SET
  type = 'issue.activity',
  payload = json_object('issueId', issue ->> 'id', 'sender', json(sender), 'fact', json(fact), 'issue', json(issue))
FROM activities WHERE activities.id = outbox.id;

DROP TABLE activities;

UPDATE outbox SET payload = json_object(
  'sender', payload -> 'sender',
  'sha', payload -> 'sha',
  'fact', json_object('kind', payload -> 'action'),
  'release', json_set(payload -> 'release', '$.assets', json((
    SELECT json_group_array(json_object(
      'id', value -> 'id', 'releaseId', payload -> '$.release.id', 'name', value -> 'name', 'label', value -> 'label',
      'mediaType', value -> 'content_type', 'sha256', replace(value ->> 'digest', 'sha256:', ''), 'size', value -> 'size',
      'authorId', value -> '$.uploader.id', 'author', value -> '$.uploader.login',
      'createdAt', round(unixepoch(value ->> 'created_at', 'subsec') * 1000)
    )) FROM json_each(payload, '$.payload.release.assets')
  )))
)
WHERE type = 'release.activity';
