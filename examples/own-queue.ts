import type { ChannelHost, ChatChannel, RunRequest } from 'chatlane';

/** Your queue. `add` resolves once the job is safe: to false, if it already had one with that id. */
export interface Queue {
  add(id: string, job: RunRequest): Promise<boolean>;
}

/** Pass it to `channel.start`. No engine is needed. */
export function queueHost(channel: ChatChannel, queue: Queue): ChannelHost {
  return {
    agents: [{ name: 'echo', channels: [channel.on()] }],
    async dispatch(run) {
      // Agents share a message's key, so the id needs both.
      const runId = `${run.agent}:${run.idempotencyKey}`;
      return { runId, deduplicated: !(await queue.add(runId, run)) };
    },
  };
}

/** What your worker does with a job. */
export function work(channel: ChatChannel, id: string, job: RunRequest): Promise<void> {
  return channel.out({ kind: 'message', key: `${id}:reply`, body: job.input.message.text }, job.address);
}
