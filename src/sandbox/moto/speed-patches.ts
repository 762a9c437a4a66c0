/**
 * The part of the launcher that spares moto work whose result it has already, or will not use. None of it changes an
 * answer, so a patch is skipped where a version of moto lacks what it replaces.
 */
export const SPEED_PATCHES = `
import functools, gc
import moto.backends, moto.core.responses
from moto.core.base_backend import AccountSpecificBackend, BaseBackend
from moto.iam.models import IAMBackend

def patch(owner, name, wrap):
    if hasattr(owner, name):
        setattr(owner, name, wrap(getattr(owner, name)))

# Most of the heap is API models, which live for good. At the usual pace the collector spends its time walking them.
gc.set_threshold(100_000, 20, 20)

# For every request moto lists its own folder, and the methods of the class that answers.
patch(moto.backends, "list_of_moto_modules", lambda modules: functools.cache(lambda: tuple(modules())))
patch(moto.core.responses, "method_names_from_class", functools.cache)

# Every user pool imports the same signing key, whose check takes a fifth of a second.
def once_per_key(import_key):
    imported = functools.cache(lambda text: import_key(json.loads(text)))
    return lambda key, *rest: imported(json.dumps(key)) if isinstance(key, dict) and not rest else import_key(key, *rest)

def speed_up_cognito():
    from joserfc.jwk import RSAKey
    patch(RSAKey, "import_key", lambda import_key: staticmethod(once_per_key(import_key)))

# EC2 compiles a pattern and searches all tags for each resource that it describes, though most have none.
def speed_up_ec2():
    from moto.ec2.models.core import TaggedEC2Resource
    def if_tagged(search):
        return lambda resource: search(resource) if resource.id and resource.ec2_backend.tags.get(resource.id) else []
    patch(TaggedEC2Resource, "get_tags", if_tagged)

# These would load a service that may never be called, so they wait for its first request.
SERVICE_PATCHES = {"cognitoidp": speed_up_cognito, "ec2": speed_up_ec2}

def by_service(find_regions):
    regions = {}
    def find_once(backends, service):
        if service not in regions:
            regions[service] = find_regions(backends, service)
        return regions[service]
    return find_once

patch(AccountSpecificBackend, "_generate_regions", by_service)

# A reset builds every backend anew, and then throws it away.
BaseBackend.reset = lambda backend: None

# Any request makes an IAM backend for each partition. AWS's managed policies take a second to build, so they wait
# until they are asked for, and are copied from then on.
def defer_policies(build, initialize=IAMBackend.__init__):
    built, building = {}, threading.Lock()

    def without_policies(backend, *args, **options):
        initialize(backend, *args, **options)
        del backend.aws_managed_policies, backend.managed_policies

    def copy_of(policy):
        copied = object.__new__(type(policy))
        vars(copied).update(vars(policy))
        return copied

    def on_demand(backend, name):
        if name not in ("aws_managed_policies", "managed_policies"):
            raise AttributeError(name)
        with building:
            if name not in vars(backend):
                key = (backend.account_id, backend.region_name)
                if key not in built:
                    built[key] = build(backend)
                backend.aws_managed_policies = [copy_of(policy) for policy in built[key]]
                backend.managed_policies = {policy.arn: policy for policy in backend.aws_managed_policies}
        return vars(backend)[name]

    IAMBackend.__init__, IAMBackend.__getattr__ = without_policies, on_demand
    return lambda backend: []

patch(IAMBackend, "_init_aws_policies", defer_policies)
`;
