/** What a runner can say that it is able to do. */
export const ABILITIES = {
  /** It can cut a job off from the machine's files and its private network. */
  untrusted: "untrusted",
  containers: "containers",
  untrustedContainers: "untrusted-containers",
  /** It can check out a tried run, whose ref the server does not hold. */
  tries: "tries",
  /** It keeps a workspace to the paths under `reuse`. */
  narrowing: "narrowing",
  /** It can open a shell in a job, and hold a job at its failure. */
  shells: "shells",
  /** It can start this service with no container. */
  service: (name: string): string => `service:${name}`,
};
