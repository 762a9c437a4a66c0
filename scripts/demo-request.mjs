const ORDER = JSON.stringify({ item: 'teapot', quantity: 2 });

/** The shell line that places an order with the example's API, in the sandbox at `endpoint`. */
export const orderCommand = (endpoint, apiUrl) =>
  `curl ${apiUrl.replace('https:/', endpoint)}/orders -H 'content-type: application/json' -d '${ORDER}'`;
