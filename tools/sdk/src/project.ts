// orcr.project(): one repository's tasks, swarm and memory.
import { ownEnvironment } from "./agents.ts";
import type { Project, RunOptionsParams, RunStarted, Task, TaskEditParams, TaskFilterParams } from "./generated.ts";
import type { Answer, Params, Session } from "./session.ts";

export type WorkOptions = Omit<RunOptionsParams, "project" | "folder">;
export type SwarmOptions = WorkOptions & Pick<Params<"swarm.start">, "scope" | "workers" | "until_done" | "manager">;

export interface ProjectClient extends Project {
  task: {
    create(task: TaskEditParams): Promise<Task>;
    update(ids: string[], set: TaskEditParams): Promise<Task[]>;
    show(...ids: string[]): Promise<Task[]>;
    ls(filter?: TaskFilterParams): Promise<Task[]>;
    ready(limit?: number): Promise<Task[]>;
  };
  /** Takes one task to its landing, or as far as it goes. */
  work(id: string, options?: WorkOptions & { timeout?: string }): Answer<"swarm.wait">;
  swarm: {
    start(options?: SwarmOptions): Promise<RunStarted & { wait(): Answer<"swarm.wait"> }>;
    status(): Answer<"swarm.status">;
    direct(directive: Omit<Params<"swarm.direct">, "project">): Answer<"swarm.direct">;
  };
}

export async function projectOf(session: Session, folder: string): Promise<ProjectClient> {
  const project = await session.call("project.find", { folder });
  const { ORCR_TASK: caller_task, ORCR_ROLE: caller_role } = process.env;
  const ls = async (filter?: TaskFilterParams): Promise<Task[]> => (await session.call("task.list", { project, filter })).tasks;
  return {
    ...project,
    task: {
      create: async (task) => (await session.call("task.create", { project, task })).task,
      update: async (ids, set) => (await session.call("task.update", { project, ids, set, caller_task })).tasks,
      show: async (...ids) => (await session.call("task.show", { project, ids })).tasks,
      ls,
      ready: (limit) => ls({ view: "ready", limit }),
    },
    async work(id, { timeout, ...options } = {}) {
      const { run } = await session.call("work.start", { options: { ...options, project, folder }, id, timeout, env: ownEnvironment() });
      return session.call("swarm.wait", { run });
    },
    swarm: {
      async start({ scope, workers, until_done, manager, ...options } = {}) {
        const request = { options: { ...options, project, folder }, scope, workers, until_done, manager, env: ownEnvironment() };
        const started = await session.call("swarm.start", request);
        return { ...started, wait: () => session.call("swarm.wait", { run: started.run }) };
      },
      status: () => session.call("swarm.status", { project }),
      direct: (directive) => session.call("swarm.direct", { ...directive, project, caller_role }),
    },
  };
}
