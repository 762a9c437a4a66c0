// Inline code may import a module, supplied by CloudFormation, that answers a custom resource's request.
// These have the same interface.

export const NODE_RESPONDER = `'use strict';

exports.SUCCESS = 'SUCCESS';
exports.FAILED = 'FAILED';

exports.send = (event, context, status, data, physicalResourceId, noEcho) => {
  const url = new URL(event.ResponseURL);
  const body = JSON.stringify({
    Status: status,
    Reason: 'See the log stream ' + context.logStreamName,
    PhysicalResourceId: physicalResourceId || context.logStreamName,
    StackId: event.StackId,
    RequestId: event.RequestId,
    LogicalResourceId: event.LogicalResourceId,
    NoEcho: Boolean(noEcho),
    Data: data,
  });
  // The URL is signed for an empty content type.
  const headers = { 'content-type': '', 'content-length': Buffer.byteLength(body) };
  return new Promise((resolve) => {
    require(url.protocol === 'http:' ? 'http' : 'https')
      .request(url, { method: 'PUT', headers }, (reply) => {
        reply.resume();
        resolve('was answered with status ' + reply.statusCode);
      })
      .on('error', (error) => resolve('could not be sent: ' + error.message))
      .end(body);
  }).then((outcome) => {
    console.log('The ' + status + ' response ' + outcome);
    if (context.done) context.done();
  });
};
`;

export const PYTHON_RESPONDER = `import json
import urllib.request

SUCCESS = "SUCCESS"
FAILED = "FAILED"


def send(event, context, responseStatus, responseData, physicalResourceId=None, noEcho=False, reason=None):
    body = json.dumps({
        "Status": responseStatus,
        "Reason": reason or "See the log stream " + context.log_stream_name,
        "PhysicalResourceId": physicalResourceId or context.log_stream_name,
        "StackId": event["StackId"],
        "RequestId": event["RequestId"],
        "LogicalResourceId": event["LogicalResourceId"],
        "NoEcho": noEcho,
        "Data": responseData,
    }).encode()
    # The URL is signed for an empty content type.
    request = urllib.request.Request(event["ResponseURL"], body, {"Content-Type": ""}, method="PUT")
    try:
        with urllib.request.urlopen(request) as reply:
            print("The", responseStatus, "response was answered with status", reply.status)
    except OSError as error:
        print("The", responseStatus, "response could not be sent:", error)
`;
