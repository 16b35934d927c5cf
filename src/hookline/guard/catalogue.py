"""The commands of cloud, container, database and forge tools that destroy something, or print a credential.

Each entry is a regular expression for whole words in the command's arguments, and what would be lost. `...` stands
for any further words. Arguments that contain a blank, such as messages, are left out before matching.
"""

import re
from collections.abc import Sequence

_MOST_WORDS = 200
_DATABASE = "a database and its data"
_BUCKET = "a bucket or the objects in it"
_VOLUME = "volumes and the data on them"
_STACK = "deployed infrastructure and its data"
_CLUSTER = "a cluster and everything in it"
_RESOURCE = "a cloud resource and its data"
_APP = "a deployed application or its data"
_REPOSITORY = "a repository, with its issues and history"
_APP_DATA = "the data that an app keeps on a device"
_PACKAGE = "a published release that others may depend on"

_TERRAFORM = [
    ("(?<!plan )destroy|apply ... --?destroy", _STACK),
    ("state (rm|push)|workspace delete", "the record of what is deployed"),
]
_COMPOSE = [(r"^(?!.*\b(run|exec) )(\S+ )*down ... (-[a-z]*v[a-z]*|--volumes(=true)?)", _VOLUME)]
_DOCKER = [
    *_COMPOSE,
    ("volume (rm|remove|prune)|system reset|system prune ... --volumes", _VOLUME),
    ("system prune ... (-f?af?|--all)", "every stopped container and unused image"),
    ("stack (rm|remove|down)", _STACK),
]
_KUBECTL = [
    (r"delete ... (\S+,)?(ns|namespaces?)([/,]\S+)?|delete ... -f \S*namespace\S*", "a namespace and everything in it"),
    (r"delete ... (\S+,)?(pvc?|persistentvolume(claim)?s?|sts|statefulsets?)([/,]\S+)?", _VOLUME),
    (r"delete ... (crds?|customresourcedefinitions?|nodes?|project)(/\S+)?", "a resource that others depend on"),
    ("delete ... (--all|-A|--all-namespaces)", "every resource of that kind"),
    (r"(?=.*\bprod(uction)?\b)(\S+ )*delete(?! (pods?|po|jobs?)\b)", "a resource in production"),
]
_AWS_KEPT = (
    r"db-\w+|global-cluster|table|bucket|objects|stack(-set|-instances)?|cluster|volume|snapshot|file-system|vpc|"
    r"repository|hosted-zone|(cache|replication)-\w+|domain|secret|function|user-pool|queue|stream|log-group|"
    r"backup(-vault)?|nodegroup|service|database|namespace|environment|application|distribution|user|role|load-balancer"
)
_RAILS = [(r"db:(drop|reset|purge|truncate_all|migrate:reset|schema:load|seed:replant)(:\w+)?", _DATABASE)]
_DJANGO = [("flush|reset_db|reset_schema|migrate ... zero", _DATABASE)]
_REDIS = [("(?i:flushall|flushdb)", _DATABASE)]
_HTTP = [
    (r"(?=.*(\b|-X)DELETE\b)(\S+ )*\S*api\.github\.com/repos/[^/ ]+/[^/ ]+/?", _REPOSITORY),
    (r"(?=.*(\b|-X)DELETE\b)(\S+ )*\S*:9200/[^/ ]+/?", "a search index and its documents"),
]
_FLY = [("(apps?|volumes?|vol|postgres|pg|mpg|machines?|redis) (destroy|delete)|^destroy", _APP)]
_SERVERLESS = [("^remove", _STACK)]

DESTROYERS: dict[str, list[tuple[str, str]]] = {
    **dict.fromkeys(["terraform", "tofu", "terragrunt"], _TERRAFORM),
    "pulumi": [("destroy|down|stack rm|state delete", _STACK)],
    **{key: [("destroy|^remove", _STACK)] for key in ["cdk", "aws-cdk", "cdktf", "vagrant", "kamal"]},
    **dict.fromkeys(["serverless", "sls", "sst"], _SERVERLESS),
    **{key: [("delete", _STACK)] for key in ["sam", "amplify", "copilot", "skaffold"]},
    "azd": [("down", _STACK)],
    "eb": [("terminate", _STACK)],
    **dict.fromkeys(["docker", "podman", "nerdctl"], _DOCKER),
    **dict.fromkeys(["docker-compose", "podman-compose"], _COMPOSE),
    **dict.fromkeys(["kubectl", "oc", "k", "microk8s", "k3s"], _KUBECTL),
    "helm": [("(?<!plugin )(uninstall|delete|del|un)", "a release, and the resources and volumes that it owns")],
    "helmfile": [("destroy|delete", _STACK)],
    "argocd": [("(app|appset|proj) delete", _APP)],
    "flux": [("uninstall|delete", _APP)],
    "velero": [("backup delete|delete backups?", "a backup")],
    **{key: [("delete", _CLUSTER)] for key in ["eksctl", "kops", "kind", "k3d", "minikube", "colima"]},
    "kubeadm": [("reset", _CLUSTER)],
    "nomad": [("-purge|(volume|namespace) delete", _APP)],
    "etcdctl": [("del ... --(prefix|from-key)", _DATABASE)],
    "consul": [("kv delete ... -recurse", _DATABASE)],
    "vault": [("secrets disable|kv (destroy|metadata delete)", "stored secrets")],
    "aws": [
        ("s3 rb|s3 rm ... --recursive|s3 ... --recursive ... rm|s3 sync ... --delete", _BUCKET),
        (f"delete-({_AWS_KEPT})|terminate-(instances|environment)|schedule-key-deletion|purge-queue", _RESOURCE),
    ],
    "gcloud": [
        ("storage rm ... (-[rR]|--recursive)|storage rsync ... --delete-unmatched-destination-objects", _BUCKET),
        ("(?<!configurations )(?<!read )delete|destroy", _RESOURCE),
    ],
    "gsutil": [(r"rb|rm ... (-[a-z]*[rR][a-z]*|\S+\*)|rsync ... -[a-z]*d[a-z]*", _BUCKET)],
    "bq": [("rm", _DATABASE)],
    "cbt": [("deletetable|deleteinstance|deleteallrows", _DATABASE)],
    "az": [("delete|delete-batch|purge", _RESOURCE)],
    "azcopy": [(r"(rm|remove) ... --recursive\S*|--delete-destination\S*", _BUCKET)],
    **{key: [("delete|rm", _RESOURCE)] for key in ["doctl", "hcloud", "linode-cli", "scw", "oci", "openstack"]},
    "rclone": [("purge|delete|sync", _BUCKET)],
    "s3cmd": [("rb|(del|rm) ... (-r|--recursive)|--delete-removed", _BUCKET)],
    "mc": [("rb|rm ... (-r|--recursive)|mirror ... --remove", _BUCKET)],
    "heroku": [("(apps:|addons:)?destroy|apps:delete|pg:reset", _APP)],
    **dict.fromkeys(["fly", "flyctl"], _FLY),
    "vercel": [("^(rm|remove)|(projects?|domains?) (rm|remove)", _APP)],
    "netlify": [("sites:delete", _APP)],
    "railway": [("^(delete|down)|(volume|environment) delete", _APP)],
    "wrangler": [("^delete|(d1|bucket|namespace|kv:namespace|project|queues) delete", _APP)],
    "firebase": [(r"firestore:(databases:)?delete|database:remove|hosting:(disable|sites:delete)", _APP)],
    "supabase": [("db reset|(projects|branches) delete|stop ... --no-backup", _DATABASE)],
    "pscale": [("(database|branch) delete", _DATABASE)],
    **{key: [("delete|schema clean", _DATABASE)] for key in ["neonctl", "neon", "atlas"]},
    "turso": [("(db|group) destroy", _DATABASE)],
    "influx": [("delete", _DATABASE)],
    **{key: [(r"\S+", _DATABASE)] for key in ["dropdb", "pg_dropcluster", "pg_resetwal"]},
    "pg_restore": [("-c|--clean", _DATABASE)],
    "mongorestore": [("--drop", _DATABASE)],
    **{key: [("drop", _DATABASE)] for key in ["mysqladmin", "mariadb-admin", "dbmate"]},
    **dict.fromkeys(["redis-cli", "valkey-cli", "keydb-cli"], _REDIS),
    **{key: [("--delete", "a topic and its messages")] for key in ["kafka-topics", "kafka-topics.sh"]},
    "rabbitmqctl": [("(force_)?reset|delete_vhost|(purge|delete)_queue", "queues and their messages")],
    "prisma": [("migrate reset|--force-reset|--accept-data-loss", _DATABASE)],
    **{key: [*_RAILS, ("db:migrate:undo:all", _DATABASE)] for key in ["rails", "rake", "sequelize", "sequelize-cli"]},
    **dict.fromkeys(["manage.py", "django-admin", "django"], _DJANGO),
    "artisan": [("migrate:(fresh|reset|refresh)|db:wipe", _DATABASE)],
    "console": [("doctrine:(database|schema):drop", _DATABASE)],
    "alembic": [("downgrade base", _DATABASE)],
    "flyway": [("clean", _DATABASE)],
    "liquibase": [("dropAll|drop-all", _DATABASE)],
    "mix": [(r"ecto\.(drop|reset)", _DATABASE)],
    "drizzle-kit": [("push ... --force", _DATABASE)],
    "typeorm": [("schema:drop", _DATABASE)],
    "knex": [("migrate:rollback ... --all", _DATABASE)],
    **{key: [("(database|db) (drop|reset)", _DATABASE)] for key in ["dotnet", "sqlx", "diesel"]},
    "wp": [("db (drop|reset|clean)|site empty", _DATABASE)],
    **{
        key: [
            ("(repo|project) delete", _REPOSITORY),
            ("release delete", _PACKAGE),
            ("repo sync ... --force", "the commits that only the destination branch has"),
            (r"(?=.*(\b|-X)DELETE\b)api ... /?(repos/[^/ ]+|projects|orgs)/[^/ ]+/?", _REPOSITORY),
            (r"(?=.*(\b|-X)DELETE\b)api ... \S+/(git/refs/\S+|protection)", "a remote branch or its protection"),
        ]
        for key in ["gh", "glab", "tea"]
    },
    "adb": [("uninstall(?! -k)", _APP_DATA)],
    "pm": [("^(clear|uninstall(?! -k))", _APP_DATA)],
    "fastboot": [("-w|erase|format|(flashing|oem) unlock", _APP_DATA)],
    "emulator": [("-wipe-data", _APP_DATA)],
    "xcrun": [("simctl ... (erase|uninstall|delete(?! unavailable))|devicectl ... uninstall", _APP_DATA)],
    "npm": [("unpublish", _PACKAGE)],
    **dict.fromkeys(["curl", "http", "xh"], _HTTP),
}

CREDENTIAL_COMMANDS: dict[str, str] = {
    "gh": "auth token|auth git-credential get|auth status ... (-t|--show-token)",
    "aws": r"configure (export-credentials|get \S*(secret|token)\S*)|get-(secret-value|login-password)"
    "|--with-decryption",
    "gcloud": "print-(access|identity)-token|secrets versions access",
    "az": "get-access-token|keyvault secret show",
    "kubectl": r"config view ... --raw|get ... secrets?(/\S+)? ... (-o ?|--output[= ])(yaml|json|\S+\.data\b\S*)",
    "vault": "kv get|print token",
    "op": "read",
    "heroku": "auth:token",
    "security": "find-(generic|internet)-password ... -[wg]|dump-keychain",
    "gpg": "--export-secret-(sub)?keys?",
    "git": r"credential fill|credential-\S+(?: \S+)* get",
    "secret-tool": "lookup|search",
    "keyring": "get",
    **{f"git-credential-{store}": "get" for store in ("store", "cache", "manager", "osxkeychain", "libsecret")},
    **{
        f"docker-credential-{store}": "get"
        for store in ("desktop", "osxkeychain", "secretservice", "pass", "wincred", "gcloud", "gcr", "ecr-login")
    },
}


def has_words(pattern: str, args: Sequence[str]) -> bool:
    """Whether the arguments match an entry of these tables."""
    words = " ".join(arg for arg in args[:_MOST_WORDS] if arg and " " not in arg and len(arg) < 300)
    return bool(re.search(rf"(?<!\S)(?:{pattern.replace(' ... ', '(?: [^ ]+)* ')})(?!\S)", words))
