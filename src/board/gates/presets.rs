//! Ready-made rules. A gate gets a copy of one, so it can be edited and no upgrade changes it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Gate;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = GatePreset)]
pub struct Preset {
    pub title: String,
    pub description: String,
    /// Its name is the preset's.
    pub gate: Gate,
}

const PUSHES: &str = "git push, git subtree push, jj git push, gh pr merge, gh repo sync";
const DEPLOYS: &str = "deploy, deploy.*, deploy[-_]*, npm run deploy*, pnpm run deploy*, yarn run deploy*, bun run deploy*, \
    make deploy*, just deploy*, terraform apply, terraform destroy, tofu apply, tofu destroy, pulumi up, \
    pulumi destroy, cdk deploy, cdk destroy, sam deploy, serverless deploy, sls deploy, aws cloudformation deploy, \
    aws lambda update-function-code, terragrunt apply, terragrunt run* apply, supabase functions deploy, \
    gh workflow run *deploy*, gcloud * deploy, kubectl apply, kubectl delete, kubectl rollout restart, kubectl rollout undo, helm install, \
    helm upgrade, helm uninstall, helm rollback, ansible-playbook, fly deploy, flyctl deploy, vercel deploy, \
    vercel --prod, netlify deploy, wrangler deploy, wrangler pages deploy, firebase deploy, railway up, kamal deploy, \
    cap deploy, docker push, docker --push, npm publish, pnpm publish, yarn publish, cargo publish, twine upload, \
    uv publish, poetry publish, gem push, gh release create";
const DELETES: &str = "rm -r, rimraf, find -delete, git clean -f, rsync --delete*, aws s3 rm --recursive";
const MIGRATIONS: &str = "prisma migrate deploy, prisma migrate dev, prisma migrate reset, prisma db push, \
    drizzle-kit push, drizzle-kit migrate, knex migrate:*, sequelize* db:migrate*, typeorm migration:run, \
    typeorm migration:revert, manage.py migrate, django-admin migrate, alembic upgrade, alembic downgrade, \
    flask db upgrade, flask db downgrade, rails db:migrate*, rails db:rollback, rails db:reset, rails db:drop, \
    rake db:migrate*, rake db:rollback, artisan migrate*, mix ecto.migrate, mix ecto.rollback, mix ecto.reset, \
    sqlx migrate run, sqlx migrate revert, diesel migration run, diesel migration revert, flyway migrate, \
    liquibase update, goose up, goose down, migrate up, migrate down, dbmate up, dotnet ef database update, \
    supabase db push, supabase db reset, django migrate, cargo sqlx migrate run, make *migrate*, \
    npm run *migrate*, npm run migration*:run, npm run db:push, pnpm run *migrate*, pnpm run migration*:run, \
    pnpm run db:push, yarn run *migrate*, yarn run migration*:run, yarn run db:push, bun run *migrate*, bun run db:push";
const SECRETS: &str = ".env, .env.*, !.env.{example,sample,template,dist}, !.env/**, *.pem, *.key, *.p12, *.pfx, \
    id_{rsa,ecdsa,ed25519}, secrets.{json,yml,yaml,toml}, credentials.json, .credentials.json, .netrc, .pgpass, \
    .git-credentials, ~/.ssh, !~/.ssh/{*.pub,known_hosts,config}, ~/.gnupg, ~/.aws/credentials, ~/.kube/config, \
    ~/.docker/config.json, ~/.config/gh/hosts.yml, ~/.npmrc, ~/.pypirc";

pub fn presets() -> Vec<Preset> {
    let list = |text: &str| text.split(", ").filter(|item| !item.is_empty()).map(str::to_owned).collect();
    let preset = |name: &str, title: &str, description: &str, commands, paths: &str| Preset {
        title: title.to_owned(),
        description: description.to_owned(),
        gate: Gate {
            name: name.to_owned(),
            commands: list(commands),
            paths: list(paths),
            reads: !paths.is_empty(),
            ..Gate::default()
        },
    };
    vec![
        preset("pushes", "Pushes", "git push, and merging a pull request", PUSHES, ""),
        preset("deploys", "Deploys", "Deploying, changing infrastructure, and publishing", DEPLOYS, ""),
        preset("recursive-deletes", "Recursive deletes", "rm -r, find -delete and git clean", DELETES, ""),
        preset("migrations", "Migrations", "Running or undoing database migrations", MIGRATIONS, ""),
        preset("secret-files", "Secret files", "Reading or changing .env files, keys and credentials", "", SECRETS),
    ]
}
