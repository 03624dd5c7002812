//! What `DeletionPolicy` and `UpdateReplacePolicy` do for each type, from AWS's reference of those two attributes.

/// For any other type, the policy `Snapshot` deletes.
const TAKES_SNAPSHOTS: [&str; 8] = [
    "AWS::DocDB::DBCluster",
    "AWS::EC2::Volume",
    "AWS::ElastiCache::CacheCluster",
    "AWS::ElastiCache::ReplicationGroup",
    "AWS::Neptune::DBCluster",
    "AWS::RDS::DBCluster",
    "AWS::RDS::DBInstance",
    "AWS::Redshift::Cluster",
];

/// The types whose `DeletionPolicy` is `Snapshot` by default, each unless it has the property beside it.
const SNAPSHOT_BY_DEFAULT: [(&str, Option<&str>); 2] =
    [("AWS::RDS::DBCluster", None), ("AWS::RDS::DBInstance", Some("DBClusterIdentifier"))];

/// Each row has a type, its list of replicas, and the member that tells one replica from another.
const REPLICAS: [(&str, &str, &str); 1] = [("AWS::DynamoDB::GlobalTable", "Replicas", "Region")];

/// True if the policy `Snapshot` keeps a copy of this type's data.
pub fn takes_snapshots(resource_type: &str) -> bool {
    TAKES_SNAPSHOTS.contains(&resource_type)
}

/// For a type that leaves a snapshot with no `DeletionPolicy`: the property, if any, with which it does not.
pub fn snapshot_by_default(resource_type: &str) -> Option<Option<&'static str>> {
    SNAPSHOT_BY_DEFAULT.iter().find(|(name, _)| *name == resource_type).map(|(_, unless)| *unless)
}

/// The property that lists a resource's replicas, and the member that names each.
pub fn replica_list(resource_type: &str) -> Option<(&'static str, &'static str)> {
    REPLICAS.iter().find(|(name, ..)| *name == resource_type).map(|(_, list, member)| (*list, *member))
}
