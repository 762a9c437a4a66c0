import type { Agent, AgentOptions } from 'node:https';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { CrowflyError } from '../core/errors.ts';

type Connect = HttpsProxyAgent<string>['connect'];

export function proxyAgent(proxy: string, options: AgentOptions): Agent {
  const url = proxy.includes('://') ? proxy : `http://${proxy}`;
  if (!URL.canParse(url)) {
    const next = 'set --proxy or HTTPS_PROXY to an address such as http://proxy.example:3128.';
    throw new CrowflyError({ code: 'bad-proxy', summary: 'the proxy is not a URL', next });
  }
  // The agent applies `ca` to the proxy alone; an inspecting proxy needs it inside the tunnel too.
  return new (class extends HttpsProxyAgent<string> {
    override connect(...[request, target]: Parameters<Connect>): ReturnType<Connect> {
      return super.connect(request, Object.assign(target, options.ca && { ca: options.ca }));
    }
  })(url, options);
}
