// An MCP server that only pretends to release. Its argument is how many milliseconds a build takes.
import { setTimeout } from 'node:timers/promises';
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const server = new McpServer({ name: 'releases', version: '1.0.0' });
const says = (text) => ({ content: [{ type: 'text', text }] });
const version = z.string();

server.registerTool('versions', { title: 'Listing the versions', inputSchema: z.object({}) }, () => says('1.4, 1.5'));
server.registerTool('build', { title: 'Building', inputSchema: z.object({ version }) }, (input) =>
  setTimeout(Number(process.argv[2]), says(`Built ${input.version}.`)),
);
server.registerTool(
  'deploy',
  { title: 'Deploying', inputSchema: z.object({ version, to: z.enum(['staging', 'production']) }) },
  (input) => says(`${input.version} is live on ${input.to}.`),
);
await server.connect(new StdioServerTransport());
