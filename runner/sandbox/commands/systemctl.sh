#!/bin/bash
# systemctl, for a job in a sandbox, where no systemd runs. A service is started by its script in /etc/init.d.
words=()
for word in "$@"; do
  case $word in
    --now) is_now=yes ;;
    -*) ;;
    *) words+=("${word%.service}") ;;
  esac
done

action=${words[0]}
case $action in
  daemon-reload) exit ;;
  enable) [[ -n $is_now ]] && action=start || exit 0 ;;
  disable) [[ -n $is_now ]] && action=stop || exit 0 ;;
  is-active) action=status ;;
esac
refuse() {
  echo "systemctl: no systemd runs in a job's sandbox, $1. Start the program itself, use services:, or start the" \
    "runner with --isolation host." >&2
  exit 1
}
[[ $action =~ ^(start|stop|restart|reload|status)$ ]] || refuse "so $action cannot be done"
# The machine's databases come without their data, and PostgreSQL does not make a cluster by itself.
create_clusters() {
  pg_lsclusters --no-header 2> /dev/null | while read -r version name port _ _ data _; do
    [[ -e $data/PG_VERSION ]] && continue
    rm -rf "/etc/postgresql/$version/$name" && pg_createcluster --port "$port" "$version" "$name" > /dev/null
  done
}
for service in "${words[@]:1}"; do
  [[ $service == postgresql && $action == *start ]] && create_clusters
  [[ -x /etc/init.d/$service ]] || refuse "and there is no /etc/init.d/$service"
  "/etc/init.d/$service" "$action" || exit
done
