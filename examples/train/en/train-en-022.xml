<author lang="en"><documents>
<document><![CDATA[home again zag brekkie old train :)]]></document>
<document><![CDATA[train yoke old friend zag home @demo]]></document>
<document><![CDATA[with good arvo night #beta the old 2017]]></document>
<document><![CDATA[good new 🎈 at brekkie my home @demo]]></document>
<document><![CDATA[again zag my good hurling new &amp;]]></document>
<document><![CDATA[🌵 again so arvo my again home rain work &amp;]]></document>
<document><![CDATA[the my my #beta old brekkie long 2017]]></document>
<document><![CDATA[🎈 really old old night today long brekkie at at :(]]></document>
<document><![CDATA[home old poutine zag rain today &amp;]]></document>
<document><![CDATA[morning rain train night servo 🎈 new again new !!!]]></document>
</documents></author>
