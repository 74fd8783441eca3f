#!/bin/bash
# sysctl, for a job in a sandbox, which shares the machine's kernel and cannot change it. Workflows set a limit to get
# enough of something, so one that the machine already meets is no failure.
real=$(PATH=$PATH:/usr/sbin:/sbin type -pa sysctl | grep -v '^/run/reviewos/' | head -n 1)
settings=() files=() loads=''
for word in "$@"; do
  case $word in
    -p | --load | -f) loads=/etc/sysctl.conf ;;
    --system) loads=yes files+=(/etc/sysctl.d/*.conf /etc/sysctl.conf) ;;
    --load=*) loads=yes files+=("${word#*=}") ;;
    -*) ;;
    *=*) settings+=("$word") ;;
    *) [[ -n $loads ]] && files+=("$word") ;;
  esac
done
if [[ -n $loads ]]; then
  mapfile -t settings < <(grep -hsE '^\s*[a-z].*=' "${files[@]:-$loads}")
elif ((${#settings[@]} == 0)); then
  exec "${real:?sysctl is not installed}" "$@"
fi

status=0
for setting in "${settings[@]}"; do
  read -r key <<< "${setting%%=*}"
  read -ra wanted <<< "${setting#*=}"
  path=/proc/sys/${key//.//}
  read -ra current < <(cat "$path" 2> /dev/null)
  if [[ ${current[*]} == "${wanted[*]}" ]] || { [[ $key == *max* ]] && [ "${current[*]}" -ge "${wanted[*]}" ]; } 2> /dev/null; then
    echo "$key = ${current[*]}"
  elif ! { echo "${wanted[*]}" > "$path"; } 2> /dev/null; then
    echo "sysctl: $key is ${current[*]:-unreadable}, and a job's sandbox cannot change the kernel. Set it to ${wanted[*]} on the" \
      "runner's machine, and this step will pass." >&2
    status=1
  fi
done
exit $status
