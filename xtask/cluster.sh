# shellcheck shell=sh
# Run by `cargo xtask cluster`, in an empty folder and in namespaces of its own.
# The arguments are the manual's lines for srun and for clush.
set -eu

ip link set lo up
# glibc resolves no IPv4 address while 127.0.0.1 is the only one.
ip address add 127.0.0.2/8 dev lo
hostname localhost
chmod 755 .
mkdir state spool

head -c 128 /dev/urandom > key
chmod 600 key
munged --force --key-file="$PWD/key" --socket="$PWD/munge" --pid-file="$PWD/munge.pid" \
  --log-file="$PWD/munge.log" --seed-file="$PWD/seed"

export SLURM_CONF="$PWD/slurm.conf"
cat > "$SLURM_CONF" << END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$PWD/munge
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
ProctrackType=proctrack/pgid
NodeName=node001 NodeAddr=127.0.0.1 NodeHostname=localhost
PartitionName=gpu Nodes=node001 Default=YES
END
slurmctld-wlm -D > slurmctld.log 2>&1 &
slurmd-wlm -D -N node001 -d "$(command -v slurmstepd-wlm)" > slurmd.log 2>&1 &

# Fails unless the folder `nodes` holds just these files, and rocmkit reads each.
expect() {
  found=$(find nodes -type f | sort | xargs)
  [ "$found" = "$1" ] || { echo "expected $1, and found $found" && exit 1; }
  rocmkit doctor --machines nodes || [ $? != 2 ]
  rm -r nodes
}

# The manual's cluster has 128 nodes.
timeout 120 sh -xc "$(echo "$1" | sed 's/--nodes=128/--nodes=1/')" || { cat ./*.log && exit 1; }
expect nodes/node001.json

# In place of ssh: runs the command here, under the node's name.
cat > ssh << 'END'
#!/bin/sh
shift $(($# - 2))
exec unshare --uts sh -c "cd /; hostname $1; $2"
END
chmod +x ssh
PATH="$PWD:$PATH" sh -xc "$2"
expect "$(seq -f 'nodes/node%03g.json' 128 | xargs)"
