// What an import needs of the host that it reads. Each kind of host answers in the same records.
import type * as records from "./github/records.ts";
import type { Address } from "./github/source/address.ts";
import type { HostApi, HostName } from "./github/source/api.ts";
import type { Settings } from "./github/source/settings.ts";

export type Pages<Item> = AsyncIterable<Item[]>;

export type SourceRepository = {
  id: number;
  name: string;
  fullName: string;
  description: string;
  defaultBranch: string;
  cloneUrl: string;
  isPrivate: boolean;
  isArchived: boolean;
  isInOrganisation: boolean;
  ownerId: number;
  hasIssues: boolean;
  /** Whether its wiki is switched on, which it can be with no pages. */
  mayHaveWiki: boolean;
  /** Whether the host says that the token can. */
  isKnownToWrite: boolean;
};

/** GitHub lists pull requests among the issues, and only there counts their reactions. */
export type ListedIssue = records.Issue & { isPull: boolean };

export type Source = {
  api: HostApi;
  repository: SourceRepository;
  /** `inherited` names the variables that have come with the organisation. */
  settings(inherited: string[]): Promise<Settings>;
  /** Zero if there has been none. */
  lastRunNumber(): Promise<number>;
  labels(): Pages<records.Records["labels"][number]>;
  milestones(): Pages<records.Milestone>;
  issues(): Pages<ListedIssue>;
  /** After `issues`. */
  pulls(): Pages<records.Pull>;
  /** Undefined if they cannot have changed, given when the pull request had last been updated when they were read. */
  reviewsOf(pull: records.Pull, readAt: string | undefined): Promise<records.Review[] | undefined>;
  comments(): Pages<records.Comment>;
  /** After `reviewsOf`. */
  reviewComments(): Pages<records.ReviewComment>;
  /** It changes when an item's reactions do, and is empty if it has none. Undefined if only asking will tell. */
  reactionMark(item: Pick<records.Comment, "reactions">): string | undefined;
  reactionsOf(subject: records.Subject): Promise<records.Reaction[]>;
  /** Oldest first. */
  releases(refs: Iterable<string>): Promise<records.Release[]>;
  downloadAsset(id: number): Promise<Response>;
  /** For something that was not in its list. A list can shift while it is read, so that alone proves nothing. */
  isGone(kind: "issue" | "pull request" | "comment" | "review comment" | "release", key: string): Promise<boolean>;
  /** Whether the link is to a file that somebody attached at this host. */
  isAttachment(link: string): boolean;
};

export type SourceOrganisation = {
  id: number;
  name: string;
  repositories(): Pages<SourceRepository>;
  people(): Promise<records.People>;
  /** After `people`. */
  rolesIn(source: Source): Promise<Omit<records.Roles, "same_names">>;
  /** Those that all of its repositories get. */
  variables(): Promise<{ name: string; value: string }[]>;
  secretNames(): Promise<string[]>;
};

/** A kind of host. */
export type Forge = {
  name: HostName;
  token: string | undefined;
  parseAddress(text: string, shape: "repository" | "organisation"): Address | undefined;
  /** `api` is at the repository, as it is for `open`. */
  readRepository(api: HostApi): Promise<SourceRepository>;
  open(api: HostApi, repository: SourceRepository, note: (line: string) => void): Source;
  /** `api` is at the organisation. */
  openOrganisation(api: HostApi, note: (line: string) => void): Promise<SourceOrganisation>;
};
